// SPDX-License-Identifier: GPL-2.0
/* CFS bandwidth control. */

#ifdef CONFIG_CFS_BANDWIDTH
RULE(throttle_count, QUEUE, "A queue counts the throttled queues from itself up to the root.")
{
	struct task_group *group;
	int throttled = 0;

	/* A new group is told only just before it can be used. */
	if (!view->nr_members && !view->queue->throttled)
		return;
	for (group = view->group; group; group = group->parent)
		throttled += queue_of(group, cpu_of(view->rq))->throttled;
	EXPECT(view->queue->throttle_count, throttled);
}

RULE(throttled_list, GROUP,
     "A group lists just its throttled queues, and has a timer to refill them.")
{
	struct cfs_bandwidth *pool = &view->group->cfs_bandwidth;
	struct cfs_rq *queue, *entry;
	int cpu, listed;

	for_each_possible_cpu(cpu) {
		view->rq = cpu_rq(cpu);
		queue = queue_of(view->group, cpu);
		listed = 0;
		list_for_each_entry_rcu(entry, &pool->throttled_cfs_rq, throttled_list)
			listed += entry == queue;
		expect_within(view, "how often the queue is listed", listed, queue->throttled,
			      queue->throttled);
		if (queue->throttled)
			EXPECT(hrtimer_active(&pool->period_timer), true);
	}
}

RULE(quota_is_enforced, GROUP, "A group with a quota has it enforced on each active CPU.")
{
	struct cfs_rq *queue;
	int cpu;

	for_each_cpu(cpu, cpu_active_mask) {
		view->rq = cpu_rq(cpu);
		queue = queue_of(view->group, cpu);
		if (view->group->cfs_bandwidth.quota != RUNTIME_INF)
			EXPECT(queue->runtime_enabled, true);
		if (!queue->runtime_enabled)
			EXPECT(queue->throttled, false);
	}
}

/*
 * What cpu.stat has of a group's tasks, in all classes. A descendant that is removed takes its part
 * along. Only cgroup v2 keeps this.
 */
static u64 time_of_tasks(struct task_group *group)
{
	u64 sum = 0;
#if HAS_cgroup__rstat_base_cpu
	struct cgroup_subsys_state *below;
	int cpu;

	css_for_each_descendant_pre(below, &group->css.cgroup->self) {
		for_each_possible_cpu(cpu)
			sum += per_cpu_ptr(below->cgroup->rstat_base_cpu, cpu)
				       ->bstat.cputime.sum_exec_runtime;
	}
#endif
	return sum;
}

/* What a group had left and had used, when it was last looked at. */
static struct ledger {
	u64 group, time, quota, period, burst, left, used, used_by_tasks, cpus;
} ledgers[64];

RULE(quota_is_not_exceeded, GROUP,
     "A group uses no more than it had left and has been given since.")
{
	struct cfs_bandwidth *pool = &view->group->cfs_bandwidth;
	struct ledger now = {view->group->css.serial_nr,
			     ktime_get_mono_fast_ns(),
			     pool->quota,
			     pool->period,
			     pool->burst,
			     pool->runtime};
	struct ledger *then = &ledgers[now.group % ARRAY_SIZE(ledgers)];
	s64 allowed, used, debt = 0;
	int cpu;

	if (!view->group->parent || !view->group->css.cgroup)
		return;
	for_each_possible_cpu(cpu) {
		now.left += max(0LL, queue_of(view->group, cpu)->runtime_remaining);
		/*
		 * Where each task is throttled on its way to user space, debt has no bound. That of
		 * a CPU is forgiven when it goes offline.
		 */
		if (THROTTLES_TASKS) {
			debt -= min(0LL, queue_of(view->group, cpu)->runtime_remaining);
			now.cpus |= (u64)cpu_active(cpu) << cpu % 64;
		}
		now.used += entity_of(view->group, cpu)->sum_exec_runtime;
	}
	used = now.used - then->used;
	/*
	 * The time from one task's throttling to the next one's start counts for the group's
	 * entity, but for no task, and so not against the quota.
	 */
	now.used_by_tasks = THROTTLES_TASKS ? time_of_tasks(view->group) : 0;
	if (now.used_by_tasks > then->used_by_tasks)
		used = min_t(s64, used, now.used_by_tasks - then->used_by_tasks);
	if (now.quota != RUNTIME_INF && now.group == then->group && now.quota == then->quota &&
	    now.period == then->period && now.burst == then->burst && !(then->cpus & ~now.cpus)) {
		/* One period is begun, and a write may refill the pool. A task runs on into debt.
		 */
		allowed = then->left +
			  (div64_u64(now.time - then->time, now.period) + 2) * now.quota +
			  now.burst + debt + num_possible_cpus() * 10 * NSEC_PER_MSEC;
		expect_within(view, "its CPU time in ns since the last step", used, 0, allowed);
		if (used > allowed && view->looks_left)
			return;
	}
	*then = now;
}

#if THROTTLES_TASKS
RULE(throttled_task_is_parked, TASK,
     "A throttled task is in a throttled hierarchy, and on its list.")
{
	struct task_struct *p = view->task;

	if (!p->throttled || !task_on_rq_queued(p))
		return;
	view->group = task_group(p);
	EXPECT(list_empty(&p->throttle_node), false);
	EXPECT_WITHIN(p->se.cfs_rq->throttle_count, 1, INT_MAX);
}
#endif
#endif
