// Makes the scheduler's system calls one by one, and says in TAP whether each ended as expected.

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>

#include "guest/sched_attr.h"
#include "workloads/flags.h"

namespace workload {
namespace {

using kverdict::guest::SchedAttr;
using Values = std::map<std::string, std::int64_t>;

// Returns a negative number and sets errno if it fails. What the kernel tells is put into `values`.
using Function = long (*)(Values& values);

pid_t spawned = 0;
constexpr std::int64_t kSpawned = INT32_MIN;

pid_t Target(Values& v) { return v["pid"] == kSpawned ? spawned : pid_t(v["pid"]); }

long SetAttr(Values& v) {
  const SchedAttr attr{std::uint32_t(v.contains("size") ? v["size"] : sizeof(SchedAttr)),
                       std::uint32_t(v["policy"]),
                       std::uint64_t(v["flags"]),
                       std::int32_t(v["nice"]),
                       std::uint32_t(v["priority"]),
                       std::uint64_t(v["runtime"]),
                       std::uint64_t(v["deadline"]),
                       std::uint64_t(v["period"]),
                       std::uint32_t(v["min"]),
                       std::uint32_t(v["max"])};
  return syscall(SYS_sched_setattr, Target(v), &attr, 0);
}

long GetAttr(Values& v) {
  SchedAttr attr;
  const long result = syscall(SYS_sched_getattr, Target(v), &attr, sizeof attr, 0);
  v = {{"policy", attr.policy},     {"flags", attr.flags},     {"nice", attr.nice},
       {"priority", attr.priority}, {"runtime", attr.runtime}, {"deadline", attr.deadline},
       {"period", attr.period},     {"min", attr.util_min},    {"max", attr.util_max}};
  return result;
}

long SetScheduler(Values& v) {
  const sched_param parameters{int(v["priority"])};
  if (!v.contains("policy")) return sched_setparam(Target(v), &parameters);
  const bool reset = (v["flags"] & SchedAttr::kResetOnFork) != 0;
  return sched_setscheduler(Target(v), int(v["policy"]) | (reset ? SCHED_RESET_ON_FORK : 0),
                            &parameters);
}

long PriorityRange(Values& v) {
  v["min"] = sched_get_priority_min(int(v["policy"]));
  return v["max"] = sched_get_priority_max(int(v["policy"]));
}

long Interval(Values& v) {
  timespec turn{};
  const long result = sched_rr_get_interval(Target(v), &turn);
  v["time"] = turn.tv_sec * 1'000'000'000 + turn.tv_nsec;
  return result;
}

long Affinity(Values& v) {
  auto mask = static_cast<unsigned long>(v["mask"]);
  if (mask != 0 && syscall(SYS_sched_setaffinity, Target(v), sizeof mask, &mask) < 0) return -1;
  const long result = syscall(SYS_sched_getaffinity, Target(v), sizeof mask, &mask);
  v["mask"] = std::int64_t(mask);
  return result;
}

long Slack(Values& v) {
  if (v.contains("time") && prctl(PR_SET_TIMERSLACK, v["time"]) < 0) return -1;
  return v["time"] = prctl(PR_GET_TIMERSLACK);
}

long BecomeUser(Values& v) {
  const rlimit priority{rlim_t(v["priority"]), rlim_t(v["priority"])};
  const rlimit nice{rlim_t(20 - v["nice"]), rlim_t(20 - v["nice"])};
  if (setrlimit(RLIMIT_RTPRIO, &priority) < 0 || setrlimit(RLIMIT_NICE, &nice) < 0) return -1;
  constexpr uid_t kNobody = 65534;
  return setuid(kNobody);
}

long GoOnInChild(Values& /*none*/) {
  const pid_t child = fork();
  if (child <= 0) return child;
  int status = 0;
  waitpid(child, &status, 0);
  _exit(status == 0 ? 0 : 1);
}

long Spawn(Values& /*none*/) {
  spawned = fork();
  if (spawned != 0) return spawned;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (;;) SpinOnce();
}

long KillSpawned(Values& /*none*/) {
  siginfo_t ended{};
  if (spawned <= 0) Die("kill before spawn");
  return kill(spawned, SIGKILL) < 0 ? -1 : waitid(P_PID, spawned, &ended, WEXITED | WNOWAIT);
}

Function FunctionNamed(const std::string& name) {
  static const std::map<std::string, Function> kFunctions = {
      {"setattr", SetAttr},
      {"getattr", GetAttr},
      {"setscheduler", SetScheduler},
      {"setpriority",
       [](Values& v) -> long { return setpriority(PRIO_PROCESS, Target(v), int(v["nice"])); }},
      {"range", PriorityRange},
      {"interval", Interval},
      {"affinity", Affinity},
      {"slack", Slack},
      {"user", BecomeUser},
      {"fork", GoOnInChild},
      {"spawn", Spawn},
      {"kill", KillSpawned},
      {"sleep", [](Values& v) -> long { return usleep(v["time"] / 1000); }}};
  const auto function = kFunctions.find(name);
  if (function == kFunctions.end()) throw std::invalid_argument("has the unknown call " + name);
  return function->second;
}

std::int64_t ReadValue(const std::string& text) {
  static const Values kNames = {{"other", SCHED_OTHER},
                                {"fifo", SCHED_FIFO},
                                {"rr", SCHED_RR},
                                {"batch", SCHED_BATCH},
                                {"idle", SCHED_IDLE},
                                {"deadline", SCHED_DEADLINE},
                                {"reset", SchedAttr::kResetOnFork},
                                {"reclaim", SchedAttr::kReclaim},
                                {"keep", SchedAttr::kKeepPolicy | SchedAttr::kKeepParameters},
                                {"min", SchedAttr::kClampMin},
                                {"max", SchedAttr::kClampMax},
                                {"spawned", kSpawned}};
  std::int64_t value = 0;
  for (const std::string& part : ToList(text)) {
    value |= kNames.contains(part) ? kNames.at(part)
             : part.ends_with('s') ? ToDuration(part).count()
                                   : ToCount(part, -INT32_MAX, UINT32_MAX);
  }
  return value;
}

struct Call {
  std::string text;
  Function function = nullptr;
  Values arguments, results;
  std::string error;
};

Call ReadCall(const std::string& text) {
  static const std::set<std::string> kKeys = {"pid",      "size",    "policy",   "flags",  "nice",
                                              "priority", "runtime", "deadline", "period", "min",
                                              "max",      "time",    "mask"};
  std::istringstream words(text);
  Call call;
  words >> call.text;
  call.function = FunctionNamed(call.text);
  bool expected = false;
  for (std::string word; words >> word; call.text += ' ' + word) {
    const std::size_t equals = word.find('=');
    if (word == "->") {
      expected = true;
    } else if (expected && word.starts_with('E')) {
      call.error = word;
    } else if (equals != std::string::npos && kKeys.contains(word.substr(0, equals))) {
      (expected ? call.results : call.arguments)[word.substr(0, equals)] =
          ReadValue(word.substr(equals + 1));
    } else {
      throw std::invalid_argument("has the unknown word " + word);
    }
  }
  return call;
}

// How it differs from what was expected. Empty if it does not.
std::string Make(const Call& call) {
  Values values = call.arguments;
  const std::string error = call.function(values) < 0 ? strerrorname_np(errno) : "";
  if (error != call.error) return error.empty() ? ": it succeeded" : ": it gave " + error;
  std::string differences;
  for (const auto& [key, value] : call.results) {
    if (!values.contains(key) || values[key] != value)
      differences += ": " + key + " is " + std::to_string(values[key]);
  }
  return differences;
}

std::vector<Call> ReadCalls(int argc, char** argv) {
  std::vector<Call> calls;
  const auto read = [&](const std::string& list) {
    std::istringstream texts(list);
    for (std::string text; std::getline(texts >> std::ws, text, ';');)
      calls.push_back(ReadCall(text));
  };
  ParseFlags(
      argc, argv,
      "Makes calls such as 'setattr policy=fifo priority=100 -> EINVAL; getattr -> nice=0'.\n"
      "They are: setattr getattr setscheduler setpriority range interval affinity slack\n"
      "user fork spawn kill sleep.",
      {{0, "do", "CALLS", "what to call, and after -> what to expect", read}});
  return calls;
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  const std::vector<workload::Call> calls = workload::ReadCalls(argc, argv);
  std::printf("1..%zu\n", calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    std::fflush(stdout);  // It may fork.
    const std::string difference = workload::Make(calls[i]);
    std::printf("%s %zu %s%s\n", difference.empty() ? "ok" : "not ok", i + 1, calls[i].text.c_str(),
                difference.c_str());
  }
}
