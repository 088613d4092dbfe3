// SPDX-License-Identifier: GPL-2.0
/*
 * The auditor: counts again what the scheduler keeps count of. This file says when; those that it
 * includes have the rules. See docs/auditor.md.
 */
#include <linux/cpuidle.h>
#include <linux/cpuset.h>
#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/kthread.h>
#include <linux/moduleparam.h>
#include <linux/proc_fs.h>
#include <linux/sched/idle.h>
#include <linux/tick.h>
#include <linux/version.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>

#include "internals.h"
#include "members.h"
#include "versions.h"
#include "rule.h"
#include "scopes.c"
#include "tasks.c"
#include "fair.c"
#include "timeline.c"
#include "load_tracking.c"
#include "bandwidth.c"
#include "realtime.c"
#include "deadline.c"
#include "pressure.c"
#include "domains.c"
#include "promises.c"
#include "polling_idle.c"

static void walk_cpu(struct view view)
{
	walk(AUDIT_CPU, view);
	walk(AUDIT_QUEUE, view);
	walk(AUDIT_TIMELINE, view);
}

static DEFINE_PER_CPU(u64, rested_at);
static DEFINE_PER_CPU(u64, timer_due_at);

/* With many groups a look takes long, so looks get at most a fifth of a CPU's time. */
static void look_at_own_cpu(struct rq *rq, struct task_struct *leaving)
{
	u64 began = ktime_get_mono_fast_ns(), ended;

	rcu_read_lock();
	walk(AUDIT_PROGRESS, (struct view){.rq = rq, .task = leaving});
	if (began >= this_cpu_read(rested_at)) {
		walk_cpu((struct view){.rq = rq});
		ended = ktime_get_mono_fast_ns();
		this_cpu_write(rested_at, ended + 4 * (ended - began));
	}
	rcu_read_unlock();
}

static void at_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	look_at_own_cpu(this_rq(), prev);
}

/* For a CPU that seldom switches. It sets no timer of its own, which would wake an idle CPU. */
static void after_timer(void *unused, struct hrtimer *timer)
{
	struct rq *rq = this_rq();
	u64 now = ktime_get_mono_fast_ns();

	if (!in_hardirq() || now < this_cpu_read(timer_due_at) || !raw_spin_rq_trylock(rq))
		return;
	this_cpu_write(timer_due_at, now + 8 * NSEC_PER_MSEC);
	look_at_own_cpu(rq, NULL);
	raw_spin_rq_unlock(rq);
}

static void at_fork(void *unused, struct task_struct *child)
{
	rcu_read_lock();
	walk(AUDIT_FORK, (struct view){.rq = task_rq(child), .task = child});
	rcu_read_unlock();
}

/* All or none, so that the order cannot matter. Lockdep could not count so many. */
static void lock_every_cpu(void)
{
	int cpu, held;

again:
	local_irq_disable();
	for_each_possible_cpu(cpu) {
		for (int tries = 0; !arch_spin_trylock(&cpu_rq(cpu)->__lock.raw_lock); tries++) {
			cpu_relax();
			if (tries < 100)
				continue;
			for_each_possible_cpu(held)
				if (held < cpu)
					arch_spin_unlock(&cpu_rq(held)->__lock.raw_lock);
			local_irq_enable();
			usleep_range(100, 200);
			goto again;
		}
	}
}

static void unlock_every_cpu(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		arch_spin_unlock(&cpu_rq(cpu)->__lock.raw_lock);
	local_irq_enable();
}

/* Returns whether something has been wrong at each look so far. */
static bool look_at_everything(bool first, int looks_left)
{
	struct view view = {.looks_left = looks_left, .repeated = true};
	bool suspect = false;
	struct rule *rule;
	int scope, cpu;

	for (scope = 0; scope < NR_SCOPES; scope++) {
		for (rule = rules[scope]; rule; rule = rule->next) {
			rule->earlier_suspects = rule->reported ? 0
						 : first	? ~0ULL
								: rule->suspects;
			rule->suspects = 0;
		}
	}
	lock_every_cpu();
	rcu_read_lock();
	walk(AUDIT_TASK, view);
	walk(AUDIT_GROUP, view);
	walk(AUDIT_SYSTEM, view);
	for_each_possible_cpu(cpu) {
		view.rq = cpu_rq(cpu);
		walk_cpu(view);
	}
	rcu_read_unlock();
	unlock_every_cpu();
	for (scope = 0; scope < NR_SCOPES; scope++)
		for (rule = rules[scope]; rule; rule = rule->next)
			suspect |= rule->suspects;
	return suspect;
}

extern struct mutex cgroup_mutex;

static void audit_everything(void)
{
	const int looks = 6;

	/* No task is on its way between cgroups, no CPU up or down, and no domain half built. */
	mutex_lock(&cgroup_mutex);
	cpus_read_lock();
	cpuset_lock();
	for (int look = 0; look < looks && look_at_everything(!look, looks - 1 - look); look++)
		usleep_range(500 << look, 600 << look);
	cpuset_unlock();
	cpus_read_unlock();
	mutex_unlock(&cgroup_mutex);
}

/* Reading audits everything, and gives the number of rules that have been reported. */
static int show_audit(struct seq_file *file, void *unused)
{
	struct rule *rule;
	int broken = 0;

	audit_everything();
	for (int scope = 0; scope < NR_SCOPES; scope++)
		for (rule = rules[scope]; rule; rule = rule->next)
			broken += rule->reported;
	seq_printf(file, "%d\n", broken);
	return 0;
}

static int open_audit(struct inode *inode, struct file *file)
{
	return single_open(file, show_audit, NULL);
}

/* Writing begins a trial, in which each rule is reported once. */
static ssize_t begin_trial(struct file *file, const char __user *text, size_t size, loff_t *at)
{
	struct rule *rule;

	for (int scope = 0; scope < NR_SCOPES; scope++)
		for (rule = rules[scope]; rule; rule = rule->next)
			rule->reported = false;
	memset(&seen, 0, sizeof(seen));
	return size;
}

SETUP(audit)
{
	static const struct proc_ops ops = {.proc_open = open_audit,
					    .proc_read = seq_read,
					    .proc_write = begin_trial,
					    .proc_release = single_release};

	if (register_trace_sched_switch(at_switch, NULL) ||
	    register_trace_hrtimer_expire_exit(after_timer, NULL) ||
	    register_trace_sched_wakeup_new(at_fork, NULL))
		return -EINVAL;
	return proc_create("kverdict-audit", 0600, NULL, &ops) ? 0 : -ENOMEM;
}
