// SPDX-License-Identifier: GPL-2.0
/* The walks that show each queue, task and group to the rules. */

/* A longer queue is not audited. */
#define MOST_MEMBERS 256

static DEFINE_PER_CPU(struct sched_entity *[MOST_MEMBERS], member_room);

#define for_each_queued(se)                                                                        \
	for (int at = 0; at < view->nr_members && (se = view->members[at]); at++)

static void add_member(struct view *view, struct sched_entity *se)
{
	if (view->nr_members < MOST_MEMBERS)
		view->members[view->nr_members] = se;
	view->nr_members++;
}

/* A group that has been released leaves the tree of groups before its delayed entity goes. */
static void add_released_groups(struct view *view)
{
	struct sched_entity *se;
	struct rb_node *node;

	for_each_node_of(node, &view->queue->tasks_timeline) {
		se = rb_entry(node, struct sched_entity, run_node);
		if (se->my_q && is_delayed(se) && se->my_q->tg->siblings.prev == LIST_POISON2)
			add_member(view, se);
	}
}

/* From rq->cfs_tasks and the tree of groups, which are kept apart from the queues' own counts. */
static bool find_members(struct view *view, struct task_group *group)
{
	int cpu = cpu_of(view->rq);
	struct task_group *child;
	struct sched_entity *se;

	view->group = group;
	view->queue = queue_of(group, cpu);
	view->members = *this_cpu_ptr(&member_room);
	view->nr_members = 0;
	list_for_each_entry(se, &view->rq->cfs_tasks, group_node)
		if (se->cfs_rq == view->queue)
			add_member(view, se);
	list_for_each_entry_rcu(child, &group->children, siblings)
		if (entity_of(child, cpu)->on_rq)
			add_member(view, entity_of(child, cpu));
	if (view->nr_members < nr_queued(view->queue))
		add_released_groups(view);
	return view->nr_members <= MOST_MEMBERS;
}

/* A group is in the list of all before sched_online_group() gives it a parent and children. */
#define for_each_linked_group(group)                                                               \
	list_for_each_entry_rcu(group, &task_groups, list)                                         \
		if ((group)->children.next && ((group)->parent || (group) == &root_task_group))

static void audit_CPU(struct view view)
{
	check_all(AUDIT_CPU, &view);
}

static void audit_QUEUE(struct view view)
{
	struct task_group *group;

	for_each_linked_group(group)
		if (find_members(&view, group))
			check_all(AUDIT_QUEUE, &view);
}

static void audit_TIMELINE(struct view view)
{
	struct task_group *group;
	struct sched_entity *se;

	if (!ONE_TIMELINE) {
		for_each_linked_group(group)
			if (find_members(&view, group))
				check_all(AUDIT_TIMELINE, &view);
		return;
	}
	view.queue = &view.rq->cfs;
	view.members = *this_cpu_ptr(&member_room);
	list_for_each_entry(se, &view.rq->cfs_tasks, group_node)
		add_member(&view, se);
	if (view.nr_members <= MOST_MEMBERS)
		check_all(AUDIT_TIMELINE, &view);
}

static void audit_TASK(struct view view)
{
	struct task_struct *process;

	for_each_process_thread(process, view.task) {
		if (READ_ONCE(view.task->__state) & (TASK_NEW | TASK_DEAD))
			continue;
		view.rq = task_rq(view.task);
		check_all(AUDIT_TASK, &view);
	}
}

static void audit_GROUP(struct view view)
{
	for_each_linked_group(view.group)
		check_all(AUDIT_GROUP, &view);
}

static void audit_SYSTEM(struct view view)
{
	check_all(AUDIT_SYSTEM, &view);
}

static void audit_PROGRESS(struct view view)
{
	check_all(AUDIT_PROGRESS, &view);
}

static void audit_FORK(struct view view)
{
	check_all(AUDIT_FORK, &view);
}
