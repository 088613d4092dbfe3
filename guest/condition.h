// Decides a Condition.
#pragma once

#include <optional>
#include <string_view>

#include "guest/protocol.h"

namespace kverdict::guest {

// The part of a file's content that is compared. Unset if the key is not there.
std::optional<std::string_view> Observe(const Condition& condition, std::string_view content);

// False for an unknown relation.
bool Holds(const Condition& condition, std::string_view observed);

}  // namespace kverdict::guest
