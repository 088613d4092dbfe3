// From the mails that were chosen to a series: the last checks, and what they say of the base.
#pragma once

#include "series/choose.h"
#include "series/series.h"

namespace kverdict {

// Throws InputError for a patch that is damaged or has no diff.
Series Assemble(Chosen chosen);

}  // namespace kverdict
