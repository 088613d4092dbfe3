// The kernels of a run, each built when it is first needed.
#pragma once

#include <future>
#include <mutex>

#include "results/results.h"
#include "run/events.h"
#include "run/splat_reading.h"
#include "util/error.h"

namespace kverdict {

// The cause is its title, and the way out its excerpt.
Fault FaultOf(const HostError& error);

Fault FaultOf(const BuildFailure& failure);

class Kernels {
 public:
  Kernels(const Plan& plan, BuildSettings settings, Listener listener)
      : plan_(plan), settings_(std::move(settings)), listener_(std::move(listener)) {}

  // From one thread. Throws InputError and Interrupted; the host's trouble becomes a fault.
  void Build(const std::string& name);
  // Gets on with that in the background.
  void Start(const std::string& name);
  bool Has(const std::string& name) const { return built_.contains(name); }

  const std::variant<Kernel, Fault>& operator[](const std::string& name) const {
    return built_.at(name);
  }

  std::vector<KernelRecord> Records() const;

  // For use from any thread.
  KernelLookup LookupIn(const std::string& name);

 private:
  // Remembers its answers, since reading a kernel's line numbers takes seconds.
  std::string Decode(const std::string& name, const std::string& excerpt);
  const SymbolTable& SymbolsOf(const std::string& name);

  const Plan& plan_;
  BuildSettings settings_;
  Listener listener_;
  std::map<std::string, std::variant<Kernel, Fault>> built_;
  std::map<std::string, std::future<std::variant<Kernel, BuildFailure>>> started_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::string> decoded_;
  std::map<std::string, SymbolTable> symbols_;
};

}  // namespace kverdict
