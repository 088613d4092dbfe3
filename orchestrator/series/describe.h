// What was understood of a series, for scripts and for people.
#pragma once

#include <string>

#include "series/series.h"

namespace kverdict {

// Both end in a newline.
std::string SeriesJson(const Series& series);
std::string SeriesText(const Series& series);

}  // namespace kverdict
