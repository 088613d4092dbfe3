// One trial as a plain value, with no chance and no variables left, and as a matrix of its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matrix/matrix.h"
#include "matrix/node.h"

namespace kverdict {

struct StandaloneTrial {
  std::string test = "trial", arm = kSubject;
  std::string title, adds;
  KernelSpec kernel;               // A config that is a bare name is a flavour.
  std::optional<KernelSpec> base;  // Set if `kernel` is checked against another.
  Machine machine;
  std::vector<Mode> modes;
  Scenario scenario;  // Its seed, and not its list, says in which order the jobs start.
  std::vector<std::string> allowed_splats, denied_splats;
  std::vector<Criterion> criteria;  // Of each, the text is what is written.
  std::vector<std::string> measures;
};

// Keeps the criteria that this trial can decide alone: `always` and exact ones on its own arm.
// The metrics of the others become measures. Throws InputError, as Instantiate does.
StandaloneTrial MakeStandalone(const Matrix& matrix, const Cell& cell, const Arm& arm,
                               std::uint64_t seed);

// A shipped config becomes its bare name, which means the same on any host.
KernelSpec WithFlavourNames(KernelSpec spec, const std::filesystem::path& flavours);

NodePtr KernelNode(const KernelSpec& spec);

// A matrix of one cell and one arm, which gives a guest `scenario.trial` at any seed.
// Files, programs and patches are named by their absolute paths.
std::string ToYaml(const StandaloneTrial& trial);

}  // namespace kverdict
