/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's private headers that the rules read. */
#include <linux/sched/cputime.h>

#include "../sched.h"
#include "../pelt.h"
#if defined(CONFIG_CPUSETS) && __has_include("../../cgroup/cpuset-internal.h")
#include "../../cgroup/cpuset-internal.h"
#endif
