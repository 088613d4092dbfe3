#include "kernel/apt.h"

#include <fmt/core.h>

#include <cstdlib>

#include "util/error.h"
#include "util/text.h"

namespace kverdict {
namespace {

// The host's hooks would update the host's own databases, and its pins are about installing.
constexpr std::string_view kAptOverrides = R"(
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
Acquire::Languages "none";
Acquire::AllowInsecureRepositories "false";
APT::Get::AllowUnauthenticated "false";
Dir::Etc::preferences "/dev/null";
Dir::Etc::preferencesparts "-";
Dir::State::status "/dev/null";
)";

}  // namespace

std::string SourcesList(const DebianMirror& mirror, std::string_view suites,
                        const fs::path& keyring) {
  std::string text;
  for (const std::string& suite : Words(suites)) {
    const std::string& uri = suite.ends_with("-security") ? mirror.security : mirror.archive;
    if (uri.empty()) continue;
    text += fmt::format("deb [signed-by={} target=Packages] {} {} main\n", keyring.string(), uri,
                        suite);
  }
  return text;
}

PrivateApt::PrivateApt(const fs::path& parent, const std::optional<std::string>& sources,
                       const std::string& architecture)
    : folder_(parent) {
  const fs::path& here = folder_.path();
  fs::create_directories(here / "lists/partial");
  fs::create_directories(here / "archives/partial");
  std::string settings(kAptOverrides);
  if (!architecture.empty()) {
    settings += fmt::format(
        "#clear APT::Architectures;\nAPT::Architecture \"{0}\";\nAPT::Architectures "
        "{{\"{0}\";}};\n",
        architecture);
  }
  WriteFileAtomically(here / "apt.conf", settings);
  options_ = {"-c", here / "apt.conf",
              "-o", "Dir::State::lists=" + (here / "lists").string(),
              "-o", "Dir::Cache=" + here.string(),
              "-o", "Dir::Cache::archives=" + (here / "archives").string(),
              "-o", "Dir::Cache::pkgcache=pkgcache.bin"};
  if (sources) {
    WriteFileAtomically(here / "sources.list", *sources);
    options_.insert(options_.end(),
                    {"-o", "Dir::Etc::sourcelist=" + (here / "sources.list").string(), "-o",
                     "Dir::Etc::sourceparts=-"});
  }
  // Apt keeps only the lists whose signatures it could check.
  const Finished update = Execute(Apt("apt-get", {"update", "-qq", "--error-on=any"}));
  if (update.status != 0) complaint_ = Inert(Trim(update.err));
}

std::vector<std::string> PrivateApt::PackagesNamed(const std::string& prefix) const {
  return Words(OutputOf(Apt("apt-cache", {"pkgnames", prefix})));
}

DebianMirror PrivateApt::Mirror() const {
  DebianMirror mirror;
  if (const char* given = std::getenv(kMirrorVariable)) mirror.archive = given;
  const std::string targets =
      OutputOf(Apt("apt-get", {"indextargets", "--format", "$(LABEL)\t$(REPO_URI)"}));
  for (const std::string_view line : Lines(targets)) {
    const std::vector<std::string> fields = Split(line, '\t');
    if (fields.size() != 2) continue;
    if (fields[0] == "Debian" && mirror.archive.empty()) mirror.archive = fields[1];
    if (fields[0] == "Debian-Security" && mirror.security.empty()) mirror.security = fields[1];
  }
  return mirror;
}

std::vector<fs::path> PrivateApt::Download(const std::vector<std::string>& names,
                                           bool with_dependencies) const {
  // To this apt nothing is installed, so it takes all that they depend on.
  std::vector<std::string> arguments =
      Words(with_dependencies
                ? "install -qq --download-only --no-install-recommends -o Debug::NoLocking=1"
                : "download -qq");
  arguments.insert(arguments.end(), names.begin(), names.end());
  OutputOf(Apt("apt-get", arguments));
  std::vector<fs::path> files;
  for (const auto& file : fs::directory_iterator(folder_.path() / "archives")) {
    if (file.path().extension() == ".deb") files.push_back(file.path());
  }
  if (files.empty()) throw HostError("apt-get downloaded nothing for " + names.front());
  return files;
}

Command PrivateApt::Apt(const std::string& program,
                        const std::vector<std::string>& arguments) const {
  Command command{.argv = {program}, .directory = folder_.path() / "archives"};
  command.argv.insert(command.argv.end(), options_.begin(), options_.end());
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace kverdict
