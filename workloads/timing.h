// Clocks, spinning, and waiting for the end of a run.
#pragma once

#include <chrono>
#include <cstdint>

namespace workload {

using Nanos = std::chrono::nanoseconds;

inline constexpr Nanos kForever = std::chrono::hours(24 * 365);

inline double Seconds(Nanos time) { return std::chrono::duration<double>(time).count(); }

Nanos Now();
Nanos ThreadCpuTime();

// A thousand instructions and a PAUSE, at which an emulator lets the next vCPU have its turn.
void SpinOnce();

void SpinUntil(Nanos deadline);

// Reading the thread's clock makes the scheduler account and perhaps throttle earlier than it would
// by itself, so this reads it only when the time may be up.
void SpinForCpuTime(Nanos amount);

// From now on SIGTERM and SIGINT ask the program to stop and report.
void CatchStop();
void RequestStop();
bool Stopping();

// False if a stop came first.
bool SleepUntil(Nanos deadline);

// $KVERDICT_SEED, else 1.
std::uint64_t Seed();

}  // namespace workload
