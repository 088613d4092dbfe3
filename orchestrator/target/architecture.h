// The architectures of kernels and guests, and what other programs call them.
#pragma once

#include <elf.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace kverdict {

enum class Architecture { kX86, kArm64, kPower };

inline constexpr std::array<std::string_view, 3> kArchitectureNames = {"x86_64", "arm64",
                                                                       "ppc64le"};

inline std::string ToString(Architecture architecture) {
  return std::string(kArchitectureNames[static_cast<int>(architecture)]);
}

struct ArchitectureNames {
  std::string kbuild;       // The value of ARCH.
  std::string folder;       // Under arch/ in the source.
  std::string symbol;       // Of Kconfig, which only its configs have.
  std::string debian;       // As dpkg has it.
  std::string tool_prefix;  // Of its compiler and binutils on an x86 host.
  std::string uname;
  int elf_machine = 0;
};

inline const ArchitectureNames& NamesOf(Architecture architecture) {
  static const std::array<ArchitectureNames, kArchitectureNames.size()> kAll = {{
      {"x86_64", "x86", "X86", "amd64", "", "x86_64", EM_X86_64},
      {"arm64", "arm64", "ARM64", "arm64", "aarch64-linux-gnu-", "aarch64", EM_AARCH64},
      {"powerpc", "powerpc", "PPC64", "ppc64el", "powerpc64le-linux-gnu-", "ppc64le", EM_PPC64},
  }};
  return kAll.at(static_cast<std::size_t>(architecture));
}

// By any of its names, in small letters.
inline std::optional<Architecture> FindArchitecture(std::string_view name) {
  if (name == "x86-64") return Architecture::kX86;
  for (std::size_t i = 0; i < kArchitectureNames.size(); ++i) {
    const ArchitectureNames& names = NamesOf(Architecture(i));
    if (name == names.folder || name == names.debian || name == names.uname) return Architecture(i);
  }
  return std::nullopt;
}

// The hint for whatever is missing to build or boot it.
inline std::string HowToInstall(Architecture architecture) {
  return "in kverdict's source, 'scripts/run' installs and builds what it needs when given "
         "--arch " +
         ToString(architecture);
}

}  // namespace kverdict
