// SPDX-License-Identifier: GPL-2.0
/* The counts and weights of the fair class, up the hierarchy of groups. */

/* What a member adds to a count of tasks: a task `own`, and a group what its queue has. */
#define RECOUNT(own, below)                                                                        \
	({                                                                                         \
		struct sched_entity *se;                                                           \
		s64 sum = 0;                                                                       \
		for_each_queued(se)                                                                \
			sum += se->my_q ? (below) : (own);                                         \
		sum;                                                                               \
	})

RULE(fair_entity_count, QUEUE, "A queue's count of entities is the number that are on it.")
{
	EXPECT(nr_queued(view->queue), view->nr_members);
}

RULE(fair_task_count, QUEUE, "A queue's count of tasks is that of its members, added up.")
{
	EXPECT(h_nr_queued(view->queue), RECOUNT(1, h_nr_queued(se->my_q)));
}

RULE(fair_runnable_count, QUEUE, "A queue's count of runnable tasks leaves out the delayed ones.")
{
	EXPECT(view->queue->h_nr_runnable, RECOUNT(!is_delayed(se), se->my_q->h_nr_runnable));
}

#if DELAYS_DEQUEUE && !SINCE(6, 14)
RULE(fair_delayed_count, QUEUE, "A queue's count of delayed tasks is that of its members.")
{
	EXPECT(view->queue->h_nr_delayed, RECOUNT(is_delayed(se), se->my_q->h_nr_delayed));
}
#endif

RULE(fair_idle_count, QUEUE, "A queue counts as idle the tasks that are so by policy or by group.")
{
	EXPECT(h_nr_idle(view->queue),
	       RECOUNT(task_has_idle_policy(task_of_entity(se)),
		       se->my_q->idle > 0 ? h_nr_queued(se->my_q) : h_nr_idle(se->my_q)));
}

RULE(fair_load, QUEUE, "A queue's load is the sum of its members' weights.")
{
	EXPECT(view->queue->load.weight, RECOUNT(se->load.weight, se->load.weight));
}

RULE(group_is_queued, QUEUE,
     "A group is on its parent's queue while it has members, and no longer.")
{
	struct sched_entity *se = entity_of(view->group, cpu_of(view->rq));
	bool throttled = false;

	if (!se)
		return;
#ifdef CONFIG_CFS_BANDWIDTH
	throttled = !THROTTLES_TASKS && view->queue->throttled;
#endif
	if (is_delayed(se))
		EXPECT(view->nr_members, 0);
	else
		EXPECT(se->on_rq, view->nr_members > 0 && !throttled);
}

RULE(running_entity, QUEUE, "A queue's current entity is the running task, or the group above it.")
{
	struct task_struct *running = picked_task(view->rq);
	struct sched_entity *se = is_fair(running) ? &running->se : NULL;

	while (se && se->cfs_rq != view->queue)
		se = se->parent;
	expect_within(view, "whether its current entity is the right one",
		      running_member(view->queue) == se, 1, 1);
}

RULE(task_weight, TASK, "A fair task has the weight of its nice value, or the idle weight.")
{
	struct task_struct *p = view->task;

	if (!is_fair(p))
		return;
	EXPECT(scale_load_down(p->se.load.weight),
	       task_has_idle_policy(p) ? WEIGHT_IDLEPRIO
				       : sched_prio_to_weight[p->static_prio - MAX_RT_PRIO]);
}

RULE(group_weight, GROUP, "A group's running entity has a weight that its shares allow.")
{
	/* The mode "concur" multiplies the shares by up to the number of CPUs. */
	s64 most = view->group->shares * (ONE_TIMELINE ? num_possible_cpus() : 1);
	struct sched_entity *se;
	int cpu;

	for_each_online_cpu(cpu) {
		view->rq = cpu_rq(cpu);
		se = entity_of(view->group, cpu);
		if (se && se->on_rq && running_member(se->my_q))
			EXPECT_WITHIN(se->load.weight, MIN_SHARES, most);
	}
}

RULE(task_is_in_its_group, TASK, "A task's entity points into its own group, on its own CPU.")
{
	struct task_struct *p = view->task;
	struct task_group *group = task_group(p);
	struct sched_entity *parent = entity_of(group, task_cpu(p));

	view->group = group;
	EXPECT(p->se.cfs_rq == queue_of(group, task_cpu(p)), true);
	EXPECT(p->se.parent == parent, true);
	if (p->se.on_rq)
		EXPECT(p->se.depth, parent ? parent->depth + 1 : 0);
	/* A session's own group belongs to no cgroup. */
	if (group->css.cgroup && !(p->flags & PF_EXITING))
		EXPECT(&group->css == task_css_check(p, cpu_cgrp_id, true), true);
}

RULE(fair_task_is_queued, TASK, "A fair task that counts as queued is on a queue, and no other is.")
{
	struct task_struct *p = view->task;

	if (!task_on_rq_migrating(p))
		EXPECT(p->se.on_rq, is_fair(p) && task_on_rq_queued(p) && !is_throttled_task(p));
}

RULE(delayed_task_sleeps, TASK, "A task whose dequeue is delayed is asleep, and still queued.")
{
	struct task_struct *p = view->task;

	if (!p->se.sched_delayed || task_on_rq_migrating(p))
		return;
	EXPECT(p->se.on_rq, true);
	EXPECT(task_is_running(p), false);
	EXPECT(p->on_cpu, false);
}
