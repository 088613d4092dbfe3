// What a trial does, in a few lines. Pure.
#pragma once

#include <string>
#include <vector>

#include "guest/protocol.h"

namespace kverdict {

std::vector<std::string> SettingOf(const guest::Trial& trial);

}  // namespace kverdict
