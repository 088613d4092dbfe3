// SPDX-License-Identifier: GPL-2.0
/* What must not go on for long, whatever the workload. */

/* For how long something has held without a break. A gap between looks counts as a break. */
struct spell {
	u64 since, last;
};

static s64 length_of(struct spell *spell, bool holds)
{
	u64 now = ktime_get_mono_fast_ns();

	if (!holds || now - spell->last > 50 * NSEC_PER_MSEC)
		spell->since = now;
	spell->last = now;
	return now - spell->since;
}

static bool can_run(struct sched_entity *se)
{
	return !is_delayed(se) && !is_frozen_queue(se->cfs_rq);
}

static bool has_runnable_fair_task(struct rq *rq)
{
	struct sched_entity *se;

	list_for_each_entry(se, &rq->cfs_tasks, group_node)
		if (can_run(se))
			return true;
	return false;
}

static DEFINE_PER_CPU(struct spell, outranked);

RULE(best_task_runs, PROGRESS,
     "A CPU does not idle, or run a lower class or priority, while a task waits.")
{
	struct rq *rq = view->rq;
	struct task_struct *running = picked_task(rq);
	bool waits = rq->dl.dl_nr_running && running->prio >= 0;

	/* A queued server lets a fair task outrank the others. */
	if (is_fair(running) && rq->dl.dl_nr_running && HAS_FAIR_SERVER)
		waits = false;
	else if (rq->rt.rt_queued && rq->rt.rt_nr_running)
		waits |= rq->rt.highest_prio.curr < running->prio;
	if (running == rq->idle)
		waits |= has_runnable_fair_task(rq);
	waits &= !view->task && running != rq->stop && !sched_core_enabled(rq);
	/* Without forced preemption, the kernel may finish what it is doing first. */
	expect_within(view, "for how many ns a better task has waited",
		      length_of(this_cpu_ptr(&outranked), waits), 0, 100 * NSEC_PER_MSEC);
}

static DEFINE_PER_CPU(struct spell, starved);
static DEFINE_PER_CPU(u64, starved_period);

RULE(fair_tasks_do_not_starve, PROGRESS,
     "Beside real-time tasks, fair tasks run within two periods of the server.")
{
	struct rq *rq = view->rq;
	struct sched_dl_entity *server = &rq->fair_server;
	int deadline_tasks = rq->dl.dl_nr_running - !RB_EMPTY_NODE(&server->rb_node);
	bool same_period = this_cpu_xchg(starved_period, server->dl_period) == server->dl_period;
	/* A server that may run for less than a tick overruns, and sits out several periods. */
	bool waits = picked_task(rq)->sched_class == &rt_sched_class && same_period &&
		     server->dl_runtime >= 2 * TICK_NSEC && !deadline_tasks &&
		     !sched_core_enabled(rq) && has_runnable_fair_task(rq);

	expect_within(view, "for how many ns no fair task has run",
		      length_of(this_cpu_ptr(&starved), waits), 0,
		      2 * server->dl_period + 50 * NSEC_PER_MSEC);
}

/* Such a task cannot go where its group is throttled. */
static bool has_quota(struct sched_entity *se)
{
#ifdef CONFIG_CFS_BANDWIDTH
	for (; se; se = se->parent)
		if (se->cfs_rq->runtime_enabled)
			return true;
#endif
	return false;
}

static DEFINE_PER_CPU(struct spell, stranded);
static DEFINE_PER_CPU(struct cpumask, idle_throughout);

RULE(no_cpu_idles_beside_work, PROGRESS,
     "No CPU idles for 600 ms while a task that may run on it waits in its domain.")
{
	struct cpumask *idle = this_cpu_ptr(&idle_throughout);
	struct sched_domain *domain, *top = NULL;
	struct rq *rq = view->rq;
	struct sched_entity *se;
	bool waits = false;
	int cpu;

	if (view->task && running_task(rq) != rq->idle)
		return;
	for_each_domain(cpu_of(rq), domain)
		top = domain;
	for_each_cpu(cpu, idle)
		if (!top || !cpumask_test_cpu(cpu, sched_domain_span(top)) ||
		    cpu_rq(cpu)->nr_running || !cpu_active(cpu))
			cpumask_clear_cpu(cpu, idle);
	list_for_each_entry(se, &rq->cfs_tasks, group_node)
		waits |= can_run(se) && !has_quota(se) && se != &picked_task(rq)->se &&
			 cpumask_intersects(task_of_entity(se)->cpus_ptr, idle);
	waits &= running_task(rq) != rq->idle && !sched_core_enabled(rq);
	if (!waits)
		cpumask_copy(idle, cpu_active_mask);
	/* A balancer that meets pinned tasks backs off to 512 ms (MAX_PINNED_INTERVAL). */
	expect_within(view, "for how many ns a task has waited beside an idle CPU",
		      length_of(this_cpu_ptr(&stranded), waits), 0, 600 * NSEC_PER_MSEC);
}
