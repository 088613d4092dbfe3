// The sched_ext scheduler that one trial runs under.
#pragma once

#include <sys/types.h>

#include "guest/kernel_file.h"

namespace kverdict::guest {

// With no command it does nothing.
class SchedulerProcess {
 public:
  explicit SchedulerProcess(const std::vector<std::string>& command) : command_(command) {}

  // These return once the kernel has attached it, and throw Refused if it does not.
  void Load();
  void Reload(Nanos pause);

  // Call it before the jobs are stopped, since one that it starves cannot even die.
  std::optional<Attachment> Finish();

 private:
  void Start();
  void Stop();
  bool AwaitAttached(Nanos patience);
  bool Running();
  bool Undisturbed() const;

  const std::vector<std::string>& command_;
  pid_t pid_ = 0;
  std::string loads_, hotplugs_;  // The kernel's counts.
  bool loaded_ = false, throughout_ = true;
};

}  // namespace kverdict::guest
