// SPDX-License-Identifier: GPL-2.0
/* PELT, the estimates that rest on it, and the clamps on those. */

static bool is_frozen_queue(struct cfs_rq *queue)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return queue->throttle_count;
#else
	return false;
#endif
}

RULE(pelt_task_in_range, TASK, "A task's averages are at most its weight and one CPU.")
{
	struct sched_entity *se = &view->task->se;

	if (!is_fair(view->task))
		return;
	/* The divider of an average is rounded. */
	EXPECT_WITHIN(se->avg.util_avg, 0, SCHED_CAPACITY_SCALE * 33 / 32);
	EXPECT_WITHIN(se->avg.runnable_avg, 0, SCHED_CAPACITY_SCALE * 33 / 32);
	EXPECT_WITHIN(se->avg.load_avg, 0, scale_load_down(se->load.weight) * 33 / 32 + 1);
}

/* Attaching an entity rounds its part of load_sum down by up to its weight, at most 2^18. */
#define LOAD_OF_SUM(avg) (div_u64((avg)->load_sum + (1 << 18), PELT_MIN_DIVIDER) + 1)

RULE(pelt_average_has_its_sum, QUEUE, "A queue's averages are not above what its sums give.")
{
	struct sched_avg *avg = &view->queue->avg;

	if (avg->load_avg <= U32_MAX / PELT_MIN_DIVIDER)
		EXPECT_WITHIN(avg->load_avg, 0, LOAD_OF_SUM(avg));
	EXPECT_WITHIN(avg->util_avg, 0, div_u64(avg->util_sum, PELT_MIN_DIVIDER) + 1);
	EXPECT_WITHIN(avg->runnable_avg, 0, div_u64(avg->runnable_sum, PELT_MIN_DIVIDER) + 1);
}

RULE(pelt_heavy_load_has_its_sum, QUEUE,
     "A load average is not above what its sum gives, also where that sum needs 64 bits.")
{
	struct sched_avg *avg = &view->queue->avg;

	if (avg->load_avg > U32_MAX / PELT_MIN_DIVIDER)
		EXPECT_WITHIN(avg->load_avg, 0, LOAD_OF_SUM(avg));
}

RULE(pelt_member_is_attached, QUEUE, "A queued entity's load is attached, and not from the future.")
{
	u64 now = view->rq->clock_pelt - view->rq->lost_idle_time;
	struct sched_entity *se;

	for_each_queued(se) {
		look_at(view, se);
		EXPECT_WITHIN(se->avg.last_update_time, !!view->queue->avg.last_update_time,
			      max(now, view->queue->avg.last_update_time) + TICK_NSEC);
	}
}

RULE(pelt_load_decays, QUEUE, "A queue with members or with load is on the list of those to decay.")
{
	struct cfs_rq *queue = view->queue;

	if (queue->on_list || is_frozen_queue(queue))
		return;
	expect_within(view, "the members of a queue that is not on the list", view->nr_members, 0,
		      0);
	/* A dying group is taken off the list with what it has. */
	if (view->group->css.cgroup && !css_is_dying(&view->group->css))
		expect_within(view, "the load of a queue that is not on the list",
			      queue->avg.load_avg, 0, 0);
}

RULE(pelt_group_forgets_idle_queue, QUEUE,
     "A queue whose load no longer decays has taken all of it back from its group.")
{
	if (!view->queue->on_list && !is_frozen_queue(view->queue) && view->group->css.cgroup &&
	    !css_is_dying(&view->group->css))
		EXPECT(view->queue->tg_load_avg_contrib, 0);
}

RULE(pelt_children_first, CPU, "In the list of queues to decay, a queue comes before its parent.")
{
	struct rq *rq = view->rq;
	struct cfs_rq *queue, *last = NULL;

	EXPECT(rq->tmp_alone_branch == &rq->leaf_cfs_rq_list, true);
	list_for_each_entry(queue, &rq->leaf_cfs_rq_list, leaf_cfs_rq_list) {
		view->group = queue->tg;
		expect_within(view, "whether it comes just after its parent",
			      last && last->tg == queue->tg->parent, 0, 0);
		last = queue;
	}
}

RULE(pelt_group_load, GROUP, "A group's load is the sum of what its queues have told it.")
{
	s64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += queue_of(view->group, cpu)->tg_load_avg_contrib;
	EXPECT(atomic_long_read(&view->group->load_avg), sum);
}

RULE(util_estimate, CPU, "A CPU's estimated utilisation is the sum of its runnable fair tasks'.")
{
	struct sched_entity *se;
	s64 sum = 0;

	if (!sched_feat(UTIL_EST))
		return;
	list_for_each_entry(se, &view->rq->cfs_tasks, group_node)
		if (!is_delayed(se))
			sum += se->avg.util_est & ~UTIL_AVG_UNCHANGED;
	/* 6.12 takes some delayed tasks off twice, and is then too low until the CPU idles. */
	EXPECT_WITHIN(view->rq->cfs.avg.util_est, SINCE(7, 0) ? sum : 0, sum);
}

#ifdef CONFIG_UCLAMP_TASK
RULE(uclamp_task_is_counted, TASK, "Only a runnable task is counted in a CPU's clamp buckets.")
{
	struct task_struct *p = view->task;

	if (!p->on_rq || is_delayed(&p->se)) {
		EXPECT(p->uclamp[UCLAMP_MIN].active, false);
		EXPECT(p->uclamp[UCLAMP_MAX].active, false);
	}
}

RULE(uclamp_buckets, SYSTEM, "A CPU's clamp buckets count its tasks, and its clamp is the highest.")
{
	struct task_struct *process, *p;
	enum uclamp_id id;
	int cpu, bucket;

	if (any_task_unlisted())
		return;
	for_each_possible_cpu(cpu) {
		view->rq = cpu_rq(cpu);
		for_each_clamp_id(id) {
			struct uclamp_rq *clamp = &view->rq->uclamp[id];
			int tasks[UCLAMP_BUCKETS] = {}, highest = -1;

			for_each_process_thread(process, p)
				if (p->uclamp[id].active && task_cpu(p) == cpu)
					tasks[p->uclamp[id].bucket_id]++;
			for (bucket = 0; bucket < UCLAMP_BUCKETS; bucket++) {
				EXPECT(clamp->bucket[bucket].tasks, tasks[bucket]);
				if (tasks[bucket])
					highest = clamp->bucket[bucket].value;
			}
			if (highest >= 0)
				EXPECT(clamp->value, highest);
		}
	}
}
#endif
