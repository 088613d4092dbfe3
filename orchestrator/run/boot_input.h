// All that a boot depends on, kept with its output so that it can be run again.
#pragma once

#include <filesystem>
#include <string>

#include "guest/protocol.h"
#include "matrix/scenario.h"
#include "vm/hypervisor.h"
#include "vm/initramfs.h"

namespace kverdict {

struct BootInput {
  std::string kernel, image_digest;  // The kernel's key in the cache, and what that must hold.
  std::string payload;               // An archive's name under payloads/ in the run directory.
  std::string plan;                  // Encoded, since its very bytes move a guest's clock.
  GuestShape shape;
  Mode mode = Mode::kVirtual;
  std::uint64_t seed = 0;
};

std::string EncodeShape(const GuestShape& shape);

void SaveBootInput(const BootInput& input, const std::filesystem::path& folder);
BootInput LoadBootInput(const std::filesystem::path& folder);  // Throws InputError.

// The agent and all that `payload` names. `programs` is the folder of our guest programs for x86.
GuestFiles FilesFor(const Payload& payload, std::filesystem::path programs,
                    Architecture architecture, const std::filesystem::path& cache);

// Writes the initramfs into `scratch`. The caller sets `output`.
BootRequest PrepareBoot(const BootInput& input, const std::filesystem::path& image,
                        const std::filesystem::path& run, const std::filesystem::path& scratch);

}  // namespace kverdict
