// A matrix, checked and expanded into cells.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "matrix/scenario.h"
#include "target/bpf_scheduler.h"
#include "target/shape.h"
#include "target/source.h"
#include "util/error.h"

namespace kverdict {

inline constexpr const char* kBase = "base";
inline constexpr const char* kSubject = "subject";

struct KernelSpec {
  Source source;
  std::vector<std::filesystem::path> patches;  // Each a series.
  std::vector<std::filesystem::path> config;
  std::vector<std::string> make;
  Architecture architecture = Architecture::kX86;  // Also that of each guest that boots it.
  // The kernel that shows whether a fault is this one's own. Empty if nothing is blamed on it.
  std::string control;
  Location where;
  bool audited = false;  // The auditor is built into it.
  std::optional<BpfScheduler> scheduler;
};

struct Machine {
  GuestShape shape;
  guest::CgroupVersion cgroup_version = guest::CgroupVersion::kV2;
  std::optional<int> agent_cpu;

  bool operator==(const Machine&) const = default;
};

struct Script;  // An arm's part of the YAML.

struct Arm {
  std::string name, kernel;
  Machine machine;
  guest::Nanos estimate{};
  std::string
      payload_id;  // Names the user's programs and files; arms that differ here share no boot.
  std::shared_ptr<const Script> script;
};

struct Criterion {
  std::string text, why;
  bool given = false;
  std::vector<Mode> modes;  // Those in which it means something; empty: all.
  Comparison comparison;
  std::vector<std::string> speeds;  // Its metrics that only kvm measures truly, without their arms.
};

// An entry of `measure`. Its metrics are read from each arm in turn.
struct Measure {
  std::string name;
  Expression expression;
};

struct Cell {
  std::string id, test;
  std::string written_name;  // The test's name in its own file, without any include's prefix.
  std::string seed_name;     // Its seeds derive from this; from the id if it is empty.
  std::map<std::string, std::string> axes;
  std::string title, promise, xfail;
  std::string adds;  // The interface that the patch adds, which its base is expected to refuse.
  std::optional<std::uint64_t> seed;  // Instantiate takes this one, whatever it is given.
  std::vector<std::string> tags;
  std::vector<std::string> events;  // Kernel functions whose calls `explain` shows.
  std::vector<std::string> covers;  // Parts of the names of the kernel code that it exercises.
  int urgency = 0;                  // The most urgent cells run, and are settled, first.
  std::vector<Arm> arms;
  std::vector<Criterion> criteria;
  std::vector<Measure> measures;
  int fewest_rounds = 0, most_rounds = 0;
  std::vector<std::string> allowed_splats, denied_splats;
  bool isolated = false;    // Shares no boot.
  std::vector<Mode> modes;  // Those that it can run in; empty: all.

  std::optional<bool> audit;  // Unset: only in a review.

  // Its arms also run once on each of these variants of their kernels. See judge/checks.h.
  std::vector<std::string> checks;
  Mode mode = Mode::kVirtual;  // Chosen for this host.
  std::string obstacle;        // Why it does not run.
};

// What the `if` conditions of a matrix asked of kernel sources, and the answers.
using SourceAnswers = std::map<std::string, bool>;

struct Matrix {
  std::string title;
  std::map<std::string, KernelSpec> kernels;
  std::vector<Cell> cells;
  SourceAnswers source_answers;
};

struct MatrixSettings {
  std::filesystem::path workloads;  // The folder of our guest programs.
  std::filesystem::path flavours;
  std::vector<std::string> only;               // Tests, cells or tags; empty: all.
  std::map<std::string, std::string> rebound;  // NAME is built as OTHER is.
  std::map<std::string, KernelSpec> replaced;  // NAME is built so, whatever the file says.
  std::string prefer;                          // A tag: if any cell has it, only those are kept.
  std::optional<Source> source;  // In place of the base's, in every kernel that shares it.

  // Gives a file of a source, for `if`. Without it, a condition with no stored answer is not met.
  std::function<std::optional<std::string>(const Source&, const std::filesystem::path&)>
      read_source;
  SourceAnswers source_answers;  // Those of a stored run, whose source may have moved on.
  std::map<std::string, std::string> params;  // In place of the tests' own.
  std::optional<Architecture> architecture;   // Of each kernel that names none of its own.
};

// Several files count as one that includes them. Throws InputError.
Matrix LoadMatrix(const std::vector<std::filesystem::path>& files, const MatrixSettings& settings);

// Throws InputError, for a random choice that loading did not happen to make.
Scenario Instantiate(const Arm& arm, std::uint64_t seed);

// Those that it may give.
Catalog MetricsOf(const Arm& arm);

// A Debian package, or a path from the current folder, with "#REF" for a git repository.
Source ParseSource(const std::string& text);

// An example's name, or a path from the current folder; then its arguments.
BpfScheduler ParseScheduler(const std::string& text);

// A flavour's name, or a path from the current folder.
std::filesystem::path FindConfig(const std::string& text, const std::filesystem::path& flavours);

}  // namespace kverdict
