// Scenarios that reached new code, kept in a folder from one run to the next.
#pragma once

#include <filesystem>

#include "explore/sketch.h"

namespace kverdict {

// The newest few hundred, in an order that depends only on their content. Leaves out what is
// damaged.
std::vector<Sketch> LoadCorpus(const std::filesystem::path& folder);

// Removes the oldest, beyond what LoadCorpus reads.
void AddToCorpus(const std::vector<Sketch>& sketches, const std::filesystem::path& folder);

}  // namespace kverdict
