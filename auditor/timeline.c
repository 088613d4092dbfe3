// SPDX-License-Identifier: GPL-2.0
/* The tree that the fair class picks from, and EEVDF's virtual times. */

#define entity_at(node) rb_entry(node, struct sched_entity, run_node)

#if USES_EEVDF
#define timeline_key(se) ((se)->deadline)
#else
#define timeline_key(se) ((se)->vruntime)
#endif

/* So that a report names the task or group, and not only the queue that it is on. */
static void look_at(struct view *view, struct sched_entity *se)
{
	view->task = se->my_q ? NULL : task_of_entity(se);
	view->group = se->my_q ? se->my_q->tg : se->cfs_rq->tg;
}

/* The real time in which an entity of that weight gains so much virtual time. */
static s64 real_time(s64 virtual, unsigned long weight)
{
	s64 time = min_t(u64,
			 mul_u64_u32_div(min_t(u64, abs(virtual), 1ULL << 52), weight >> 1,
					 NICE_0_LOAD >> 1),
			 S64_MAX);

	return virtual < 0 ? -time : time;
}

/* Slices change while deadlines and lag last, so bounds go by the longest of the trial. */
static u64 longest_turn(struct view *view)
{
	struct sched_entity *se;

	for_each_queued(se)
		if (se->slice <= 100 * NSEC_PER_MSEC && se->slice > seen.longest_slice)
			seen.longest_slice = se->slice;
	return max_t(u64, seen.longest_slice, sysctl_sched_base_slice) + TICK_NSEC;
}

RULE(timeline_members, TIMELINE,
     "The tree holds every queued entity but the running one, in order.")
{
	struct sched_entity *se, *before = NULL, *curr = view->queue->curr;
	struct rb_node *node;
	int nodes = 0;

	EXPECT(rb_first_cached(&view->queue->tasks_timeline) ==
		       rb_first(&view->queue->tasks_timeline.rb_root),
	       true);
	for_each_node_of(node, &view->queue->tasks_timeline) {
		se = entity_at(node);
		if (++nodes > MOST_MEMBERS)
			break;
		EXPECT(se->on_rq && se != curr, true);
		if (before)
			expect_within(view, "the step from one entity's key to the next's",
				      timeline_key(se) - timeline_key(before), 0, S64_MAX);
		before = se;
	}
	expect_within(view, "the number of entities in the tree", nodes,
		      view->nr_members - (curr && curr->on_rq),
		      view->nr_members - (curr && curr->on_rq));
}

RULE(timeline_min_vruntime, TIMELINE, "Each node of the tree knows the least vruntime below it.")
{
	struct sched_entity *se;
	struct rb_node *node;
	u64 least;

	for_each_node_of(node, &view->queue->tasks_timeline) {
		se = entity_at(node);
		least = se->vruntime;
		if (node->rb_left && (s64)(entity_at(node->rb_left)->min_vruntime - least) < 0)
			least = entity_at(node->rb_left)->min_vruntime;
		if (node->rb_right && (s64)(entity_at(node->rb_right)->min_vruntime - least) < 0)
			least = entity_at(node->rb_right)->min_vruntime;
		EXPECT(se->min_vruntime, least);
	}
}

RULE(timeline_min_slice, TIMELINE, "Each node of the tree knows the shortest slice below it.")
{
	struct sched_entity *se;
	struct rb_node *node;
	u64 least;

	for_each_node_of(node, &view->queue->tasks_timeline) {
		se = entity_at(node);
		least = se->slice;
		if (node->rb_left)
			least = min(least, entity_at(node->rb_left)->min_slice);
		if (node->rb_right)
			least = min(least, entity_at(node->rb_right)->min_slice);
		EXPECT(se->min_slice, least);
	}
}

RULE(timeline_own_slice, TIMELINE,
     "The shortest slice that a node knows of is no longer than its own.")
{
	struct sched_entity *se;
	struct rb_node *node;

	for_each_node_of(node, &view->queue->tasks_timeline) {
		se = entity_at(node);
		look_at(view, se);
		EXPECT_WITHIN(se->min_slice, 1, se->slice);
	}
}

RULE(average_vruntime, TIMELINE, "The sums behind the average vruntime are those of the tree.")
{
	struct cfs_rq *queue = view->queue;
	struct sched_entity *se;
	s64 sum = 0, weight = 0;

	for_each_queued(se) {
		if (se == queue->curr)
			continue;
		weight += summed_weight(queue, se);
		sum += (s64)(se->vruntime - zero_vruntime(queue)) * summed_weight(queue, se);
	}
	EXPECT(sum_weight(queue), weight);
	EXPECT(sum_w_vruntime(queue), sum);
}

/*
 * Theory allows one slice. Linux overruns slices, and shares out the lag of those that leave; this
 * is for a vruntime that has run away.
 */
#define MOST_TURNS_OF_LAG 25

RULE(lag_is_bounded, TIMELINE, "No entity is owed, or owes, more CPU time than 25 slices.")
{
	s64 most = MOST_TURNS_OF_LAG * longest_turn(view), weight = 0, sum = 0;
	struct sched_entity *se;
	u64 origin, average;

	if (view->nr_members < 2)
		return;
	origin = view->members[0]->vruntime;
	for_each_queued(se)
		weight += timeline_weight(se);
	for_each_queued(se) {
		s64 ahead = se->vruntime - origin, part;

		part = mul_u64_u64_div_u64(abs(ahead), timeline_weight(se), weight);
		sum += ahead < 0 ? -part : part;
	}
	average = origin + sum;
	for_each_queued(se) {
		look_at(view, se);
		expect_within(view, "its lag in ns of CPU time",
			      real_time(average - se->vruntime, timeline_weight(se)), -most, most);
	}
}

#if HAS_cfs_rq__zero_vruntime
/* Where the origin last stood, and the running entity at that time. */
struct origin {
	struct sched_entity *running;
	u64 place, runtime, deadline;
};

static DEFINE_PER_CPU(struct origin, last_origin);

RULE(zero_vruntime_keeps_up, TIMELINE,
     "The origin of the weighted sums moves on as an entity runs, so that they cannot overflow.")
{
	struct origin *last = per_cpu_ptr(&last_origin, cpu_of(view->rq));
	struct sched_entity *se = view->queue->curr;

	if (view->queue != &view->rq->cfs || !se)
		return;
	if (last->running != se || last->place != zero_vruntime(view->queue))
		*last = (struct origin){se, zero_vruntime(view->queue), se->sum_exec_runtime,
					timeline_key(se)};
	/* It moves with each new deadline, and one that SCHED_IDLE left can be far off. */
	if (timeline_key(se) == last->deadline)
		return;
	look_at(view, se);
	expect_within(view, "the CPU time in ns since zero_vruntime moved",
		      se->sum_exec_runtime - last->runtime, S64_MIN, 25 * longest_turn(view));
}
#endif

RULE(deadline_is_near, TIMELINE, "A task's deadline is at most a few slices from its vruntime.")
{
	s64 turn = longest_turn(view), most;
	struct sched_entity *se;

	for_each_queued(se) {
		/*
		 * A change of weight clamps the lag and leaves the deadline, which parts the two. A
		 * group's changes all the time, and with one timeline so does that of its tasks.
		 */
		if (se->my_q)
			continue;
		most = (ONE_TIMELINE && se->parent ? 4 + MOST_TURNS_OF_LAG : 4) * turn;
		/* A task keeps its deadline across a change of weight, at least in 6.12. */
		if (!seen.lightest_task || se->load.weight < seen.lightest_task)
			seen.lightest_task = se->load.weight;
		look_at(view, se);
		expect_within(view, "the CPU time to its deadline in ns",
			      real_time(se->deadline - se->vruntime,
					min(timeline_weight(se), seen.lightest_task)),
			      -most, most);
	}
}

RULE(slice_is_in_range, TIMELINE, "A slice is from 0.1 to 100 ms, unless the base slice is not.")
{
	struct sched_entity *se;

	for_each_queued(se) {
		look_at(view, se);
		if (se->slice != sysctl_sched_base_slice)
			EXPECT_WITHIN(se->slice, NSEC_PER_MSEC / 10, 100 * NSEC_PER_MSEC);
	}
}

RULE(buddy_is_queued, TIMELINE, "The entity that is to be picked next is on that queue.")
{
	struct sched_entity *se;
	bool found = false;

	for_each_queued(se)
		found |= se == view->queue->next;
	expect_within(view, "whether it has a buddy that is not on it", view->queue->next && !found,
		      0, 0);
}

RULE(new_task_starts_afresh, FORK,
     "A new task has no lag, and half or all of a slice to its deadline.")
{
	struct sched_entity *se = &view->task->se;
	s64 left = real_time(se->deadline - se->vruntime, timeline_weight(se));

	if (!is_fair(view->task))
		return;
	EXPECT(se->vlag, 0);
	EXPECT(is_delayed(se), false);
	/* The kernel divides by the weight with a rounded inverse. */
	if (abs(2 * left - (s64)se->slice) > se->slice / 32)
		expect_within(view, "the CPU time to its deadline in ns", left,
			      se->slice - se->slice / 32, se->slice + se->slice / 32);
}
