#include "kernel/prebuilt.h"

#include <elf.h>

#include <cstring>
#include <fstream>

#include "kernel/entry.h"
#include "kernel/manifest.h"
#include "util/error.h"
#include "util/sha256.h"
#include "util/text.h"

namespace kverdict {
namespace {

// From Documentation/arch/x86/boot.rst.
constexpr std::size_t kSetupStart = 0x200;
constexpr std::size_t kSetupMagic = 0x202;
constexpr std::size_t kVersionPointer = 0x20e;
constexpr std::size_t kSetupLimit = 0x10200;

std::uint16_t LittleEndianAt(std::string_view bytes, std::size_t offset) {
  std::uint16_t value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::string FirstWord(std::string_view text) {
  text = text.substr(0, 64);
  return InertLine(text.substr(0, text.find_first_of(std::string_view(" \0", 2))));
}

std::string HeadOf(const fs::path& image) {
  std::ifstream file(image, std::ios::binary);
  if (!file || !fs::is_regular_file(image)) {
    throw InputError(Location{image}, "there is no such kernel image, or it cannot be read");
  }
  std::string head(kSetupLimit, '\0');
  file.read(head.data(), std::ssize(head));
  return head;
}

bool IsBzImage(std::string_view head) { return head.substr(kSetupMagic).starts_with("HdrS"); }

bool CanBeBooted(std::string_view head, Architecture architecture) {
  constexpr std::size_t kArm64Magic = 0x38;  // From Documentation/arch/arm64/booting.rst.
  if (architecture == Architecture::kArm64) return head.substr(kArm64Magic).starts_with("ARMd");
  if (architecture == Architecture::kX86 && IsBzImage(head)) return true;
  return head.starts_with(ELFMAG) &&
         LittleEndianAt(head, offsetof(Elf64_Ehdr, e_type)) == ET_EXEC &&
         LittleEndianAt(head, offsetof(Elf64_Ehdr, e_machine)) == NamesOf(architecture).elf_machine;
}

// Writes "release", and "symbols" as a link if the image has line numbers.
void DescribeImage(const fs::path& staging, const fs::path& original) {
  const std::string head = HeadOf(staging / "image");
  if (IsBzImage(head)) {
    const std::size_t at = kSetupStart + LittleEndianAt(head, kVersionPointer);
    WriteFileAtomically(staging / "release", FirstWord(std::string_view(head).substr(at)));
    return;
  }
  std::optional<std::string> release;
  bool has_lines = false;
  constexpr std::string_view kBanner = "Linux version ";
  std::ifstream file(staging / "image", std::ios::binary);
  for (std::string text; std::getline(file, text, '\0');) {
    const std::size_t at = text.find(kBanner);
    if (!release && at != std::string::npos &&
        std::isdigit(static_cast<unsigned char>(text[at + kBanner.size()])) != 0) {
      release = FirstWord(text.substr(at + kBanner.size()));
    }
    has_lines |= text.ends_with(".debug_line");
  }
  if (!release) throw InputError(Location{original}, "is a program, but not a Linux kernel");
  WriteFileAtomically(staging / "release", *release);
  if (has_lines) fs::create_symlink("image", staging / "symbols");
}

}  // namespace

BuildForecast ForecastPrebuilt(const Recipe& recipe, const BuildSettings& settings) {
  const fs::path& image = recipe.source.path;
  if (!recipe.patches.empty() || !recipe.config.empty() || !recipe.make.empty()) {
    throw InputError(Location{image},
                     "is already built, so it takes no patches, config or make variables",
                     "name its source instead");
  }
  if (!CanBeBooted(HeadOf(image), recipe.architecture)) {
    constexpr std::array kComplaints = {"is neither a bzImage nor an x86-64 vmlinux",
                                        "is not an arm64 Image", "is not a ppc64le vmlinux"};
    throw InputError(Location{image}, kComplaints.at(std::size_t(recipe.architecture)));
  }
  const std::string key = KeyOf({"image", RememberedDigest(image, settings.cache)});
  return {.key = key, .cost = BuildCost::kCached, .cold_build_key = key};
}

Kernel AdoptPrebuilt(const Recipe& recipe, const BuildSettings& settings) {
  const fs::path& original = recipe.source.path;
  const std::string key = ForecastPrebuilt(recipe, settings).key;
  const std::string digest = RememberedDigest(original, settings.cache);
  const fs::path entry = settings.cache / "kernels" / key;
  const FileLock key_lock = LockKey(settings.cache, key);
  EntryLock in_use = LockEntry(entry);
  if (!in_use || !fs::exists(entry / "release") || !fs::exists(entry / "image") ||
      Sha256OfFile(entry / "image") != digest) {
    DiscardEntry(entry);
    StagingDir staging(settings.cache);
    fs::copy_file(original, staging.path() / "image");
    if (KeyOf({"image", Sha256OfFile(staging.path() / "image")}) != key) {
      throw HostError(original.string() + " changed during the run", "run again");
    }
    DescribeImage(staging.path(), original);
    in_use = staging.Publish(entry, original);
  }
  MarkUsed(entry);
  Kernel kernel{.key = key,
                .image = entry / "image",
                .image_digest = digest,
                .release = ReadFile(entry / "release"),
                .source = original,
                .source_digest = digest,
                .cached = true,
                .in_use = in_use,
                .architecture = recipe.architecture};
  if (fs::exists(entry / "symbols")) kernel.symbols = entry / "image";
  return kernel;
}

}  // namespace kverdict
