// The folders that jobs may write in. Each trial finds them as the initramfs had them.
#pragma once

#include "guest/kernel_file.h"

namespace kverdict::guest {

// Once, at boot. These two throw std::exception.
void SaveScratch();
void ResetScratch();

bool IsScratch(const fs::path& path);

}  // namespace kverdict::guest
