// A YAML file as a tree in which everything knows its place.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "util/error.h"

namespace kverdict {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  enum class Kind { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  Location where;
  std::string text;
  std::vector<NodePtr> items;
  std::vector<std::pair<NodePtr, NodePtr>> fields;  // In the file's order; keys are scalars.
};

// Throws InputError, also for a duplicate key and for aliases that expand beyond reason.
NodePtr ParseYaml(std::string_view text, const std::string& file);
NodePtr ReadYaml(const std::filesystem::path& file);

NodePtr MakeScalar(std::string text, Location where = {});

// Whatever the letter case. Null if `map` has no such key.
NodePtr FindField(const NodePtr& map, std::string_view key);

// Maps merge key by key, and a null in `over` removes its key. Anything else is replaced.
// Either may be a null pointer.
NodePtr Overlay(const NodePtr& under, const NodePtr& over);

}  // namespace kverdict
