// Tasks that go round a list of actions: run, sleep, yield, fork, lock, wake, change themselves.

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>
#include <random>
#include <stdexcept>
#include <thread>
#include <utility>

#include "workloads/flags.h"
#include "workloads/report.h"

namespace workload {
namespace {

constexpr int kSharedWords = 16;

// In a file, so that the tasks of different jobs meet.
struct Shared {
  std::array<std::atomic<int>, kSharedWords> locks, channels;
};

Shared& Meeting() {
  static Shared* const shared = [] {
    const int file = open("/tmp/taskmix", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0 || ftruncate(file, sizeof(Shared)) != 0) Die("open /tmp/taskmix");
    void* memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED) Die("map /tmp/taskmix");
    return static_cast<Shared*>(memory);
  }();
  return *shared;
}

struct Task {
  std::minstd_rand chance;
  std::int64_t loops = 0, events = 0;
  Nanos max_gap{};
  Histogram wakeup, lock_wait;
  int trigger = -1;
};

// `amount` is drawn from the action's range: nanoseconds, or a number.
struct Verb {
  enum class Takes { kNothing, kTime, kWord, kNice, kPolicy } takes;
  void (*act)(Task& task, std::int64_t amount);
};

struct Action {
  const Verb* verb;
  std::int64_t least = 0, most = 0;
};

void RunFor(Task& task, std::int64_t amount) {
  // A gap is time in which another task had the CPU, and does not count.
  constexpr Nanos kLongestSpin = std::chrono::microseconds(500);
  Nanos now = Now();
  for (Nanos left(amount); left > Nanos() && !Stopping();) {
    SpinOnce();
    const Nanos before = std::exchange(now, Now());
    task.max_gap = std::max(task.max_gap, now - before);
    left -= std::min(now - before, kLongestSpin);
  }
}

void SleepFor(Task& task, std::int64_t amount) {
  const Nanos due = Now() + Nanos(amount);
  if (SleepUntil(due)) task.wakeup.Record(Now() - due);
}

void Fork(Task& task, std::int64_t amount) {
  if (fork() == 0) {
    RunFor(task, amount);
    _exit(0);
  }
}

void StartThread(Task& /*task*/, std::int64_t amount) try {
  std::thread(SpinForCpuTime, Nanos(amount)).join();
} catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a deadline task may not.
}

void Lock(Task& task, std::int64_t number) {
  std::atomic<int>& word = Meeting().locks[number];
  const Nanos began = Now();
  int free = 0;
  if (!word.compare_exchange_strong(free, gettid())) {
    timespec until{};
    clock_gettime(CLOCK_REALTIME, &until);
    ++until.tv_sec;
    // Its owner was killed.
    if (syscall(SYS_futex, &word, FUTEX_LOCK_PI, 0, &until) != 0 && errno == ESRCH) word = 0;
  }
  task.lock_wait.Record(Now() - began);
}

void Unlock(Task& /*task*/, std::int64_t number) {
  std::atomic<int>& word = Meeting().locks[number];
  int own = gettid();
  if (!word.compare_exchange_strong(own, 0)) syscall(SYS_futex, &word, FUTEX_UNLOCK_PI);
}

void Wake(Task& /*task*/, std::int64_t number) {
  syscall(SYS_futex, &Meeting().channels[number], FUTEX_WAKE, 1);
}

void Wait(Task& task, std::int64_t number) {
  constexpr timespec kPatience{0, 10'000'000};
  if (syscall(SYS_futex, &Meeting().channels[number], FUTEX_WAIT, 0, &kPatience) == 0)
    ++task.events;
}

void Hop(Task& task, std::int64_t /*nothing*/) {
  cpu_set_t before, one;
  sched_getaffinity(0, sizeof before, &before);
  CPU_ZERO(&one);
  CPU_SET(task.chance() % sysconf(_SC_NPROCESSORS_CONF), &one);
  if (sched_setaffinity(0, sizeof one, &one) == 0) sched_setaffinity(0, sizeof before, &before);
}

constexpr std::array<std::pair<std::string_view, int>, 5> kPolicies = {{{"other", SCHED_OTHER},
                                                                        {"batch", SCHED_BATCH},
                                                                        {"idle", SCHED_IDLE},
                                                                        {"fifo", SCHED_FIFO},
                                                                        {"rr", SCHED_RR}}};

void SetPolicy(Task& /*task*/, std::int64_t index) {
  const int policy = kPolicies.at(index).second;
  const sched_param parameters{sched_get_priority_min(policy)};
  sched_setscheduler(0, policy | SCHED_RESET_ON_FORK, &parameters);
}

// The leader of a process group cannot start a session, so a child goes on in its place.
void StartSession(Task& /*task*/, std::int64_t /*nothing*/) {
  if (setsid() >= 0) return;
  const pid_t child = fork();
  if (child < 0) Die("fork");
  if (child == 0) {
    setsid();
    return;
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  _exit(0);
}

void TakeCookie(Task& /*task*/, std::int64_t /*nothing*/) {
  prctl(PR_SCHED_CORE, PR_SCHED_CORE_CREATE, 0, PR_SCHED_CORE_SCOPE_THREAD, 0);
}

void AwaitPressure(Task& task, std::int64_t amount) {
  pollfd event{task.trigger, POLLPRI};
  if (poll(&event, 1, int(amount / 1'000'000)) > 0 && event.revents == POLLPRI) ++task.events;
}

const std::map<std::string, Verb>& Verbs() {
  using enum Verb::Takes;
  static const std::map<std::string, Verb> kVerbs = {
      {"run", {kTime, RunFor}},
      {"sleep", {kTime, SleepFor}},
      {"yield", {kNothing, [](Task&, std::int64_t) { sched_yield(); }}},
      {"fork", {kTime, Fork}},
      {"thread", {kTime, StartThread}},
      {"lock", {kWord, Lock}},
      {"unlock", {kWord, Unlock}},
      {"wake", {kWord, Wake}},
      {"wait", {kWord, Wait}},
      {"hop", {kNothing, Hop}},
      {"nice", {kNice, [](Task&, std::int64_t nice) { setpriority(PRIO_PROCESS, 0, int(nice)); }}},
      {"policy", {kPolicy, SetPolicy}},
      {"session", {kNothing, StartSession}},
      {"cookie", {kNothing, TakeCookie}},
      {"poll", {kTime, AwaitPressure}}};
  return kVerbs;
}

std::int64_t ReadAmount(Verb::Takes takes, const std::string& text) {
  if (takes == Verb::Takes::kTime) return ToDuration(text).count();
  if (takes == Verb::Takes::kWord) return ToCount(text, 0, kSharedWords - 1);
  if (takes == Verb::Takes::kNice) return ToCount(text, -20, 19);
  const auto* policy = std::ranges::find(kPolicies, text, &decltype(kPolicies)::value_type::first);
  if (policy == kPolicies.end()) throw std::invalid_argument("has an unknown policy");
  return policy - kPolicies.begin();
}

std::vector<Action> ReadActions(const std::string& list) {
  std::vector<Action> actions;
  for (const std::string& text : ToList(list)) {
    const std::size_t equals = text.find('='), dots = text.find("..");
    const auto verb = Verbs().find(text.substr(0, equals));
    if (verb == Verbs().end()) throw std::invalid_argument("has an unknown action");
    const Verb::Takes takes = verb->second.takes;
    if ((takes == Verb::Takes::kNothing) != (equals == std::string::npos))
      throw std::invalid_argument("has an action that lacks its value, or takes none");
    Action& action = actions.emplace_back(Action{&verb->second});
    if (equals == std::string::npos) continue;
    action.least = ReadAmount(takes, text.substr(equals + 1, dots - equals - 1));
    action.most =
        dots == std::string::npos ? action.least : ReadAmount(takes, text.substr(dots + 2));
    if (action.most < action.least) throw std::invalid_argument("has a range that runs backwards");
  }
  return actions;
}

struct Settings {
  std::int64_t threads = 1;
  Nanos time = kForever, rest_after = kForever;
  std::vector<Action> first, loop;
  std::string pressure_file, trigger;
};

Settings ReadSettings(int argc, char** argv) {
  Settings s;
  ParseFlags(
      argc, argv,
      "Each thread goes round a list of actions, such as run=1ms..3ms,yield,sleep=5ms. They are:\n"
      "run=TIME sleep=TIME yield fork=TIME thread=TIME lock=N unlock=N wake=N wait=N hop nice=N\n"
      "policy=NAME session cookie poll=TIME. A value may be a range.",
      {{0, "do", "ACTIONS", "what to repeat", [&](auto& text) { s.loop = ReadActions(text); }},
       {0, "first", "ACTIONS", "what to do once, before the threads start",
        [&](auto& text) { s.first = ReadActions(text); }},
       {'t', "threads", "N", "threads (1)",
        [&](auto& text) { s.threads = ToCount(text, 1, 10000); }},
       {0, "time", "TIME", "stop after so much wall time",
        [&](auto& text) { s.time = ToDuration(text); }},
       {0, "rest-after", "TIME", "from then on only sleep",
        [&](auto& text) { s.rest_after = ToDuration(text); }},
       {0, "pressure", "FILE", "for poll: a file of PSI",
        [&](auto& text) { s.pressure_file = text; }},
       {0, "trigger", "TEXT", "what to write to it, such as 'some 50000 500000'",
        [&](auto& text) { s.trigger = text; }}});
  if (s.loop.empty()) {
    std::fputs("taskmix: --do is needed\n", stderr);
    std::exit(2);
  }
  return s;
}

void Perform(const std::vector<Action>& actions, Task& task) {
  for (const Action& action : actions) {
    // The generator has 31 bits.
    const auto draw = std::int64_t(task.chance()) << 31 | std::int64_t(task.chance());
    action.verb->act(task, action.least + draw % (action.most - action.least + 1));
  }
}

int OpenTrigger(const Settings& settings) {
  if (settings.pressure_file.empty()) return -1;
  const int file = open(settings.pressure_file.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0 || write(file, settings.trigger.c_str(), settings.trigger.size() + 1) < 0)
    Die("set a trigger on " + settings.pressure_file);
  return file;
}

void Summarise(std::vector<Task>& tasks) {
  Task& all = tasks.front();
  for (std::size_t i = 1; i < tasks.size(); ++i) {
    all.loops += tasks[i].loops;
    all.events += tasks[i].events;
    all.max_gap = std::max(all.max_gap, tasks[i].max_gap);
    all.wakeup.Merge(tasks[i].wakeup);
    all.lock_wait.Merge(tasks[i].lock_wait);
  }
  std::printf("%ld loops\n", all.loops);
  WriteReport(
      {.workload = "taskmix",
       .values = {{"loops", all.loops}, {"events", all.events}, {"max_gap", Seconds(all.max_gap)}},
       .histograms = {{"wakeup", &all.wakeup}, {"lock_wait", &all.lock_wait}}});
}

void Run(const Settings& settings) {
  const Nanos start = Now(), end = start + settings.time;
  std::vector<Task> tasks(settings.threads);
  for (std::size_t i = 0; i < tasks.size(); ++i) tasks[i].chance.seed(Seed() + i);
  tasks.front().trigger = OpenTrigger(settings);
  Perform(settings.first, tasks.front());
  std::signal(SIGCHLD, SIG_IGN);  // Children are then not waited for.
  const auto work = [&](Task& task) {
    for (; !Stopping() && Now() < std::min(end, start + settings.rest_after); ++task.loops) {
      Perform(settings.loop, task);
    }
    SleepUntil(end);
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < tasks.size(); ++i) threads.emplace_back(work, std::ref(tasks[i]));
    work(tasks.front());
  }
  Summarise(tasks);
}

}  // namespace
}  // namespace workload

int main(int argc, char** argv) {
  workload::CatchStop();
  workload::Run(workload::ReadSettings(argc, argv));
}
