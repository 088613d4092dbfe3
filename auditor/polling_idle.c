// SPDX-License-Identifier: GPL-2.0
/*
 * Real CPUs idle in MWAIT or the like, and are woken by a write to TIF_NEED_RESCHED. Emulated ones
 * halt and need an interrupt, so the scheduler's code for a polling CPU would never run. Booting
 * with kverdict.polling_idle=1 gives them such an idle state. Unlike idle=poll, it stops the tick.
 */

#ifdef CONFIG_CPU_IDLE
#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "kverdict."

static bool polling_idle;
module_param(polling_idle, bool, 0444);

/* It returns after a tick too, as MWAIT does, so that the tick can be stopped. */
static int poll_until_woken(struct cpuidle_device *cpu, struct cpuidle_driver *driver, int state)
{
	unsigned long began = jiffies;

	raw_local_irq_enable();
	if (!current_set_polling_and_test())
		while (!need_resched() && (jiffies == began || tick_nohz_tick_stopped()))
			cpu_relax();
	raw_local_irq_disable();
	current_clr_polling();
	return state;
}

SETUP(polling_idle)
{
	static struct cpuidle_driver driver = {
		.name = "kverdict",
		/* With only one, no governor is asked, and the tick always runs on for a while. */
		.states = {[0 ... 1] = {.name = "poll", .enter = poll_until_woken}},
		.state_count = 2,
	};

	return polling_idle ? cpuidle_register(&driver, NULL) : 0;
}
#endif
