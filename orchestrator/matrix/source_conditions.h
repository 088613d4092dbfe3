// {if: {source: FILE, has: PATTERN}, then: A, else: B}: a value that depends on a kernel's source.
// With {arch: NAMES} it depends on its architecture.
#pragma once

#include "matrix/matrix.h"
#include "matrix/value.h"

namespace kverdict {

Architecture ReadArchitecture(const Value& name);

// The question is put to a source without any patches, so a series cannot choose its own tests.
class SourceConditions {
 public:
  explicit SourceConditions(const MatrixSettings& settings) : settings_(settings) {}

  // `node` with each conditional replaced by its branch. One whose branch is absent is left out
  // of its map or list, and a list that is chosen inside a list is spliced into it.
  NodePtr Resolve(const NodePtr& node, const KernelSpec& kernel);

  const SourceAnswers& answers() const { return answers_; }

 private:
  bool Holds(const NodePtr& condition, const KernelSpec& kernel);

  const MatrixSettings& settings_;
  SourceAnswers answers_;
};

}  // namespace kverdict
