// Getting gdb ready for a guest that waits for it.
#pragma once

#include "kernel/kernel.h"

namespace kverdict {

struct DebugSession {
  std::filesystem::path run;
  std::string trial;
  std::filesystem::path socket;  // Its folder lasts as long as the guest, and takes gdb's files.
  std::string stop;              // "trial", "fault" or "reset".
};

// Prints the command that attaches gdb.
void OfferDebugger(const DebugSession& session, const Kernel& kernel);

}  // namespace kverdict
