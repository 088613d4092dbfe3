#include "run/attachment_reading.h"

namespace kverdict {
namespace {

constexpr const char* kDumpArtifact = "sched_ext-dump.txt";

}  // namespace

void ReadAttachment(const guest::TrialResult& result, Interpreted& out) {
  using enum Fault::Kind;
  if (!result.attachment) return;
  const guest::Attachment& attachment = *result.attachment;
  std::vector<Fault>& faults = out.trial.faults;
  out.artifacts["scheduler-output.txt"] = attachment.output;
  if (!attachment.dump.empty()) out.artifacts[kDumpArtifact] = attachment.dump;
  if (attachment.throughout) {
    if (attachment.partial)
      faults.push_back({kNoLoad, "the BPF scheduler takes only tasks that ask for SCHED_EXT"});
  } else if (!attachment.dump.empty()) {
    faults.push_back({kLost, "the kernel ejected the BPF scheduler"});  // Its splat says why.
  } else if (result.refusal) {
    for (Fault& fault : faults) fault.excerpt += fault.kind == kRefusal ? attachment.output : "";
  } else if (attachment.hotplugged && attachment.at_end) {
    faults.push_back(
        {kRestarted,
         "the BPF scheduler has no cpu_online and cpu_offline, so hotplug restarted it"});
  } else {
    faults.push_back({kJob, "the BPF scheduler was not attached throughout", attachment.output});
  }
}

void AddDumpToEjection(Interpreted& out) {
  constexpr std::size_t kMostShown = 4000;
  const auto dump = out.artifacts.find(kDumpArtifact);
  if (dump == out.artifacts.end()) return;
  for (Fault& fault : out.trial.faults) {
    if (fault.kind == Fault::Kind::kSplat && fault.title.starts_with("BPF "))
      fault.excerpt += "\n" + dump->second.substr(0, kMostShown);
  }
}

}  // namespace kverdict
