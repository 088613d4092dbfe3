#include "kernel/workspace.h"

#include <fmt/format.h>

#include "kernel/log.h"
#include "util/error.h"
#include "util/process.h"
#include "util/text.h"

namespace kverdict {
namespace {

constexpr std::size_t kLogLimit = 4 << 20;
constexpr std::size_t kLogLineLimit = 4096;
constexpr std::uintmax_t kTextLimit = 16 << 20;

// Kbuild prints "  CC      kernel/fork.o".
bool IsStep(std::string_view line) {
  const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", 2);
  return line.starts_with("  ") && end != std::string_view::npos && end >= 4 && line[end] == ' ' &&
         std::isupper(static_cast<unsigned char>(line[2])) != 0;
}

// Keeps the start and the end of a log, however much is printed.
class LogKeeper {
 public:
  LogKeeper(const fs::path& source, std::function<void()> on_step)
      : prefix_(source.string() + "/"), on_step_(std::move(on_step)) {}

  void Add(std::string_view text) {
    for (const char c : text) {
      if (c == '\n') {
        EndLine();
      } else if (line_.size() < kLogLineLimit) {
        line_ += c;
      }
    }
  }

  std::string Finish() {
    if (!line_.empty()) EndLine();
    return std::move(log_);
  }

 private:
  void EndLine() {
    std::string line = std::exchange(line_, {});
    if (IsStep(line)) {
      if (on_step_) on_step_();
      return;
    }
    // Only at the start of a word: "/linux/" is also in the middle of most headers' paths.
    for (std::size_t at = 0; (at = line.find(prefix_, at)) != std::string::npos; ++at) {
      if (at == 0 || std::string_view(" '[").find(line[at - 1]) != std::string_view::npos) {
        line.erase(at, prefix_.size());
      }
    }
    log_ += line + '\n';
    if (log_.size() > kLogLimit) log_.replace(kLogLimit / 2, kLogLimit / 4, "\n[...]\n");
  }

  std::string prefix_, line_, log_;
  std::function<void()> on_step_;
};

void CopyWithTimes(const fs::path& from, const fs::path& to) {
  OutputOf({.argv = {"cp", "-RT", "--preserve=mode,timestamps", "--reflink=auto", from, to}});
}

}  // namespace

Workspace::Workspace(const fs::path& source, const std::vector<fs::path>& layers,
                     const Toolchain& toolchain, const BuildSettings& settings)
    : settings_(settings),
      architecture_(NamesOf(toolchain.architecture)),
      scratch_(settings.cache),
      written_(scratch_.path()),
      seen_("/") {
  for (const char* name : {"in", "empty", "linux", "objects"}) {
    fs::create_directory(scratch_.path() / name);
  }
  if (!settings.sandbox) {
    seen_ = written_ = fs::canonical(settings.cache) / "drafts/unsandboxed";
    if (seen_.string().find_first_of(" :") != std::string::npos) {
      throw HostError("Kbuild cannot work under a path with a space or a colon: " + seen_.string(),
                      "set KVERDICT_CACHE to another");
    }
    exclusive_ = LockKey(settings.cache, "unsandboxed");
    {
      const FileLock cache_lock = LockCache(settings.cache, FileLock::Kind::kShared);
      fs::create_directory(written_);
      in_use_ = FileLock::Take(written_, FileLock::Kind::kShared);
    }
    for (const char* name : {"linux", "objects"}) RemoveTree(written_ / name);
    CopyWithTimes(source / "tree", written_ / "linux");
    CopyWithTimes(layers.empty() ? scratch_.path() / "empty" : layers.back() / "objects",
                  written_ / "objects");
    return;
  }

  if (!FindProgram("bwrap")) {
    throw HostError("cannot build in a sandbox: bubblewrap is not installed", kSandboxHint);
  }
  for (const std::string name : {"linux", "objects"}) {
    OverlayMount overlay{.lower = {name == "linux" ? source / "tree" : written_ / "empty"},
                         .upper = written_ / name,
                         .work = written_ / (name + ".work"),
                         .mount_point = written_ / (name + ".merged")};
    for (const fs::path& layer : layers) overlay.lower.push_back(layer / name);
    fs::create_directory(overlay.work);
    fs::create_directory(overlay.mount_point);
    mounts_.insert(mounts_.end(), {"--bind", overlay.mount_point, seen_ / name});
    overlays_.push_back(std::move(overlay));
  }
  mounts_.insert(mounts_.end(), {"--ro-bind", in(), "/in", "--bind", written_ / "out", "/out"});
  for (const fs::path& folder : toolchain.folders) {
    mounts_.insert(mounts_.end(), {"--ro-bind-try", folder, folder});
  }
}

Workspace::~Workspace() {
  std::error_code ignored;
  if (!settings_.sandbox) fs::rename(written_, scratch_.path() / "spent", ignored);
}

std::vector<std::string> Workspace::CommandLine(const std::vector<std::string>& argv) const {
  const fs::path exchange = settings_.sandbox ? seen_ : scratch_.path();
  std::vector<std::string> command = {
      "/usr/bin/env", "-i", "-C", seen_ / "linux", fmt::format("PATH={}", kBuildPath), "LC_ALL=C",
      "TZ=UTC", "KBUILD_BUILD_TIMESTAMP=Wed Jan  1 00:00:00 UTC 2020", "KBUILD_BUILD_USER=kverdict",
      "KBUILD_BUILD_HOST=kverdict", "KBUILD_BUILD_VERSION=1",
      // A repository around the cache is not the source's.
      "GIT_DIR=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "OBJ=" + (seen_ / "objects").string(),
      "IN=" + (exchange / "in").string(), "OUT=" + (exchange / "out").string(),
      "CROSS=" + architecture_.tool_prefix, "ARCH_FOLDER=arch/" + architecture_.folder};
  command.insert(command.end(), argv.begin(), argv.end());
  return settings_.sandbox ? WithOverlays(settings_.cache, overlays_, Sandboxed(mounts_, command))
                           : command;
}

Ran Workspace::Run(const std::string& script, const std::vector<std::string>& arguments,
                   const std::function<void()>& on_step) {
  RemoveTree(scratch_.path() / "out");
  fs::create_directory(scratch_.path() / "out");
  // The first line tells a sandbox that never started from a script that failed.
  constexpr std::string_view kStarted = "started\n";
  std::vector<std::string> argv = {"sh", "-ec",
                                   fmt::format("umask 022; echo {}{}", kStarted, script), "sh"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  LogKeeper keeper(seen_ / "linux", on_step);
  const Finished finished =
      Execute({.argv = CommandLine(argv),
               .time_limit = settings_.time_limit,
               .on_output = [&](std::string_view text) { keeper.Add(text); }});
  Ran ran{finished.status, keeper.Finish()};
  if (finished.timed_out) {
    throw HostError(fmt::format("the build was stopped at its time limit of {} s",
                                settings_.time_limit.count()));
  }
  const std::size_t started = ran.log.find(kStarted);
  if (started == std::string::npos) {
    if (ran.log.find("No space left") != std::string::npos &&
        ran.log.find("namespace") == std::string::npos) {
      ThrowIfHostFault(ran.status, ran.log, scratch_.path());
    }
    throw HostError("cannot build in a sandbox: " + InertLine(Trim(ran.log)), kSandboxHint);
  }
  ran.log.erase(0, started + kStarted.size());
  if (ran.status != 0) ThrowIfHostFault(ran.status, ran.log, scratch_.path());
  return ran;
}

bool Workspace::CopyOut(const std::string& name, const fs::path& destination) const {
  return CopyUntrusted(scratch_.path() / "out" / name, destination);
}

std::optional<std::string> Workspace::ReadOut(const std::string& name) const {
  const fs::path copy = scratch_.path() / "copy";
  if (!CopyOut(name, copy) || fs::file_size(copy) > kTextLimit) return std::nullopt;
  return ReadFile(copy);
}

void Workspace::KeepLayers(const fs::path& staging, const std::vector<std::string>& changed) {
  for (const std::string name : {"linux", "objects"}) {
    if (name == "linux" && !settings_.sandbox) {  // A whole copy, not a layer.
      fs::create_directory(staging / name);
      for (const std::string& path : changed) {
        fs::create_directories((staging / name / path).parent_path());
        CopyUntrusted(written_ / name / path, staging / name / path);
      }
      continue;
    }
    RestrictPermissions(written_ / name);
    fs::rename(written_ / name, staging / name);
  }
}

std::string WithoutWorkspace(const std::string& path) {
  std::string plain = fs::path(path).lexically_normal();
  constexpr std::string_view kUnsandboxed = "/drafts/unsandboxed";
  if (const std::size_t at = plain.find(kUnsandboxed); at != std::string::npos) {
    plain.erase(0, at + kUnsandboxed.size());
  }
  for (const std::string_view top : {"/linux/", "/objects/"}) {
    if (plain.starts_with(top)) return plain.substr(top.size());
  }
  return plain;
}

}  // namespace kverdict
