#include "kernel/kbuild.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/log.h"
#include "util/text.h"

namespace kverdict {
namespace {

// Measured on the default flavour. They only pace the progress bar.
constexpr double kStepsPerOption = 1.75;
constexpr double kStepsOfLink = 30;

constexpr std::string_view kConfigure = R"(
if [ -e "$IN/tiny" ]; then
  make -s O="$OBJ" "$@" tinyconfig
  grep -vwFf "$IN/symbols" "$OBJ/.config" > "$OUT/tiny" || :
  cat "$OUT/tiny" "$IN/config" > "$OBJ/.config"
else
  cat "$IN/config" > "$OBJ/.config"
fi
make -s O="$OBJ" "$@" olddefconfig
cp "$OBJ/.config" "$OUT/config"
grep -rhE --include='Kconfig*' '^\s*(menu)?config\s' . > "$OUT/defined" || :
)";

// Every build over this one links again, so the products of the link would only take up room.
constexpr std::string_view kCompile = R"(
make O="$OBJ" "$@" vmlinux
cd "$OBJ"
if [ "$ARCH_FOLDER" = arch/arm64 ]; then
  # QEMU boots only the bare image, so code is disassembled from the symbols' file.
  "${CROSS}objcopy" -O binary -R .note -R .note.gnu.build-id -R .comment -S vmlinux "$OUT/image"
  cp vmlinux "$OUT/symbols"
else
  "${CROSS}objcopy" --strip-all vmlinux "$OUT/image"
  "${CROSS}objcopy" --only-keep-debug vmlinux "$OUT/symbols"
fi
cp .config "$OUT/config"
cp include/config/kernel.release "$OUT/release"
rm -f vmlinux vmlinux.o vmlinux.unstripped .tmp_vmlinux*
)";

std::vector<std::string> MakeArguments(const Toolchain& toolchain, int jobs) {
  std::vector<std::string> arguments = {fmt::format("-j{}", std::max(jobs, 1)),
                                        "ARCH=" + NamesOf(toolchain.architecture).kbuild};
  arguments.insert(arguments.end(), toolchain.variables.begin(), toolchain.variables.end());
  return arguments;
}

// Line tables alone are far cheaper than CONFIG_DEBUG_INFO.
void AskForLineNumbers(std::vector<std::string>& arguments) {
  constexpr std::string_view kFlags = "KCFLAGS=";
  const auto own = std::ranges::find_if(
      arguments, [&](const std::string& argument) { return argument.starts_with(kFlags); });
  if (own == arguments.end()) {
    arguments.push_back(fmt::format("{}-g1", kFlags));
  } else {
    own->insert(kFlags.size(), "-g1 ");
  }
}

double ExpectedSteps(const std::string& config, const std::vector<std::string>* changed) {
  const auto is_header = [](const std::string& path) { return path.ends_with(".h"); };
  if (changed != nullptr && !AffectsConfig(*changed) && std::ranges::none_of(*changed, is_header)) {
    return kStepsOfLink + static_cast<double>(changed->size());
  }
  const auto options = std::ranges::count_if(
      Lines(config), [](std::string_view line) { return line.ends_with("=y"); });
  return kStepsOfLink + kStepsPerOption * static_cast<double>(options);
}

// What a build calls its .config is only what untrusted code wrote.
std::optional<std::string> ReadConfigOut(const Workspace& workspace) {
  std::optional<std::string> config = workspace.ReadOut("config");
  try {
    if (config) ParseConfig(*config, ".config");
    return config;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void ApplyChanges(Workspace& workspace, const Tree& tree, const Changes& changes) {
  if (changes.size() == 0) return;
  fs::create_directory(workspace.in() / "changes");
  ExportFiles(tree, changes.written, workspace.in() / "changes");
  std::string paths;
  for (const std::string& path : changes.paths()) paths += path + '\0';
  WriteFileAtomically(workspace.in() / "paths", paths);
  const Ran ran = workspace.Run(R"(xargs -0 rm -rf -- < "$IN/paths"; cp -RT "$IN/changes" .)");
  if (ran.status != 0) throw HostError("cannot bring the source up to date", Inert(ran.log));
}

bool AffectsConfig(const std::vector<std::string>& paths) {
  return std::ranges::any_of(paths, [](const std::string& path) {
    return fs::path(path).filename().string().starts_with("Kconfig") || path.ends_with(".config") ||
           path.starts_with("scripts/") || path == "Makefile" ||
           (path.starts_with("arch/") && path.ends_with("/Makefile") &&
            std::ranges::count(path, '/') == 2);
  });
}

std::variant<Configured, BuildFailure> Configure(Workspace& workspace, const Toolchain& toolchain,
                                                 const ConfigRequest& request,
                                                 const std::string& earlier) {
  WriteFileAtomically(workspace.in() / "config",
                      FormatConfig(Overlaid(ParseConfig(earlier, ".config"), request.options)));
  fs::remove(workspace.in() / "tiny");
  if (earlier.empty() && !request.whole) {
    std::string symbols;
    for (const ConfigOption& option : request.options) symbols += "CONFIG_" + option.symbol + "\n";
    WriteFileAtomically(workspace.in() / "symbols", symbols);
    WriteFileAtomically(workspace.in() / "tiny", "");
  }
  const Ran ran = workspace.Run(std::string(kConfigure), MakeArguments(toolchain, 1));
  if (ran.status != 0) return FailureIn(ran.log);
  const std::optional<std::string> config = ReadConfigOut(workspace);
  if (!config) return BuildFailure{.summary = "Kconfig wrote no valid .config"};

  std::vector<std::string> defined = Words(workspace.ReadOut("defined").value_or(""));
  std::ranges::sort(defined);
  Configured configured{.text = *config};
  std::ranges::set_difference(UnmentionedSymbols(request, *config), defined,
                              std::back_inserter(configured.undefined));
  return configured;
}

std::vector<std::string> CompileArguments(const Toolchain& toolchain, const std::string& config,
                                          int jobs) {
  std::vector<std::string> arguments = MakeArguments(toolchain, jobs);
  if (config.find("\nCONFIG_DEBUG_INFO=y") == std::string::npos) AskForLineNumbers(arguments);
  return arguments;
}

std::variant<Compiled, BuildFailure> Compile(Workspace& workspace, const Toolchain& toolchain,
                                             const std::string& config,
                                             const std::vector<std::string>* changed,
                                             const BuildSettings& settings,
                                             const fs::path& staging) {
  const double expected = ExpectedSteps(config, changed);
  double steps = 0;
  const auto report = [&] {
    if (settings.on_progress)
      settings.on_progress({"compiling", std::min(steps++ / expected, 0.99)});
  };
  report();
  Ran ran = workspace.Run(std::string(kCompile), CompileArguments(toolchain, config, settings.jobs),
                          report);
  if (ran.status != 0) return FailureIn(ran.log);

  const std::optional<std::string> release = workspace.ReadOut("release");
  const std::optional<std::string> final_config = ReadConfigOut(workspace);
  if (!release || !final_config || !workspace.CopyOut("image", staging / "image") ||
      !workspace.CopyOut("symbols", staging / "symbols")) {
    return BuildFailure{.summary = "make succeeded, but left no kernel in regular files"};
  }
  constexpr std::size_t kReleaseLimit = 64;  // As in struct utsname.
  return Compiled{InertLine(Trim(*release).substr(0, kReleaseLimit)), *final_config,
                  std::move(ran.log)};
}

}  // namespace kverdict
