// SPDX-License-Identifier: GPL-2.0
/* SCHED_FIFO and SCHED_RR, and priority inheritance. */

/* With real-time groups the root's queue holds groups too, which these rules do not follow. */
#ifndef CONFIG_RT_GROUP_SCHED
#define for_each_rt_task(p, prio, rq)                                                              \
	for_each_set_bit(prio, (rq)->rt.active.bitmap, MAX_RT_PRIO)                                \
		list_for_each_entry(p, &(rq)->rt.active.queue[prio], rt.run_list)

RULE(rt_queue, CPU,
     "The real-time queue counts its tasks, files them by priority, and knows the top.")
{
	struct rq *rq = view->rq;
	int prio, tasks = 0, round_robin = 0, top = MAX_RT_PRIO - 1;

	for_each_rt_task(view->task, prio, rq) {
		EXPECT(view->task->prio, prio);
		EXPECT(task_on_rq_queued(view->task), true);
		tasks++;
		round_robin += view->task->policy == SCHED_RR;
		top = min(top, prio);
	}
	view->task = NULL;
	EXPECT(rq->rt.rt_nr_running, tasks);
	EXPECT(rq->rt.rr_nr_running, round_robin);
	EXPECT(rq->rt.highest_prio.curr, top);
}

RULE(rt_pushable, CPU, "Waiting real-time tasks that may move are offered to the other CPUs.")
{
	struct rq *rq = view->rq;
	int prio, movable = 0, offered = 0;
	struct task_struct *p;

	for_each_rt_task(p, prio, rq)
		movable += p != picked_task(rq) && p->nr_cpus_allowed > 1;
	plist_for_each_entry(p, &rq->rt.pushable_tasks, pushable_tasks)
		offered++;
	expect_within(view, "the number of pushable tasks", offered, movable, movable);
	if (rq->online && offered)
		EXPECT(cpumask_test_cpu(cpu_of(rq), rq->rd->rto_mask), true);
}

RULE(cpupri, CPU, "The root domain knows the highest priority on each of its CPUs.")
{
	struct rq *rq = view->rq;
	struct cpupri *map = &rq->rd->cpupri;
	int level = map->cpu_to_pri[cpu_of(rq)];

	/* Beside deadline tasks it holds whichever class changed last. */
	if (!rq->online || (rq->dl.dl_nr_running && level == CPUPRI_HIGHER))
		return;
	expect_within(view, "its level in cpupri", level,
		      MAX_RT_PRIO - 1 - rq->rt.highest_prio.curr,
		      MAX_RT_PRIO - 1 - rq->rt.highest_prio.curr);
	if (level >= 0)
		EXPECT(cpumask_test_cpu(cpu_of(rq), map->pri_to_cpu[level].mask), true);
}
#endif

#ifdef CONFIG_RT_MUTEXES
RULE(inherited_priority, TASK,
     "A task has its own priority or its top waiter's, and that one's class.")
{
	struct task_struct *p = view->task, *donor = p->pi_top_task;

	if (p == view->rq->stop)
		return;
	/* A waiter's new nice value is not passed on. */
	if (!donor || min(p->prio, donor->prio) < MAX_RT_PRIO)
		EXPECT(p->prio, donor ? min(p->normal_prio, donor->prio) : p->normal_prio);
	if (!donor || donor->prio >= 0)
		expect_within(view, "whether it has another task's deadline parameters",
			      p->dl.pi_se != &p->dl, 0, 0);
	EXPECT(p->sched_class == &dl_sched_class, p->prio < 0);
	EXPECT(p->sched_class == &rt_sched_class, p->prio >= 0 && p->prio < MAX_RT_PRIO);
}
#endif
