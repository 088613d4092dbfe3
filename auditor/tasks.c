// SPDX-License-Identifier: GPL-2.0
/* What the core keeps for tasks of every class. */

/* Tasks that wait for a CPU on which to finish their exit. The list of all tasks may lack them. */
static atomic_t exiting_tasks;

OBSERVER(exiting_tasks)
{
	if (!view->task)
		return;
	if (view->task->exit_state && READ_ONCE(view->task->__state) != TASK_DEAD)
		atomic_inc(&exiting_tasks);
	if (running_task(view->rq)->exit_state)
		atomic_dec_if_positive(&exiting_tasks);
}

static bool any_task_unlisted(void)
{
	int cpu;

	NEEDS(exiting_tasks);
	for_each_online_cpu(cpu)
		if (running_task(cpu_rq(cpu))->exit_state)
			return true;
	return atomic_read(&exiting_tasks);
}

RULE(cpu_task_count, CPU, "A CPU's count of runnable tasks is the sum of its classes' counts.")
{
	struct rq *rq = view->rq;
	s64 tasks = h_nr_queued(&rq->cfs) + rq->dl.dl_nr_running, servers = 0;

	if (rq->rt.rt_queued)
		tasks += rq->rt.rt_nr_running;
	if (rq->stop && task_on_rq_queued(rq->stop))
		tasks++;
#ifdef CONFIG_SCHED_CLASS_EXT
	tasks += rq->scx.nr_running;
#endif
#if HAS_rq__ext_server
	servers += !RB_EMPTY_NODE(&rq->ext_server.rb_node);
#endif
#if HAS_FAIR_SERVER
	servers += !RB_EMPTY_NODE(&rq->fair_server.rb_node);
#endif
	/* Some kernels count a queued server as a task. */
	EXPECT_WITHIN(rq->nr_running, tasks - servers, tasks);
}

RULE(runnable_task_is_queued, TASK, "A task that has been woken is on a run queue.")
{
	if (task_is_running(view->task))
		EXPECT(!!view->task->on_rq, true);
}

RULE(task_is_within_its_mask, TASK, "A runnable task is on an online CPU that its mask allows.")
{
	struct task_struct *p = view->task;

	EXPECT(p->nr_cpus_allowed, cpumask_weight(&p->cpus_mask));
	/* These are moved when they can be, or when they next wake. */
	if (!task_on_rq_queued(p) || p->migration_disabled || p->migration_pending ||
	    is_delayed(&p->se))
		return;
	EXPECT(cpumask_test_cpu(task_cpu(p), &p->cpus_mask), true);
	EXPECT(cpu_online(task_cpu(p)), true);
}

/* Like a workqueue's threads, it is bound to its CPUs without being a per-CPU thread. */
static struct task_struct *bound_thread;

static int sleep_for_ever(void *unused)
{
	while (schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT))
		continue;
	return 0;
}

SETUP(bound_thread)
{
	struct task_struct *thread = kthread_create(sleep_for_ever, NULL, "kverdict-bound");

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_bind(thread, 0);
	wake_up_process(thread);
	bound_thread = thread;
	return 0;
}

RULE(bound_thread_stays, TASK, "Cpusets leave alone the mask of a kernel thread that is bound.")
{
	if (view->task == bound_thread)
		expect_within(view, "whether its mask is CPU 0 alone",
			      cpumask_equal(&view->task->cpus_mask, cpumask_of(0)), 1, 1);
}

RULE(load_average_counts, SYSTEM,
     "The CPUs' counts of tasks that wait for I/O or uninterruptibly are right.")
{
	int cpu, uninterruptible = 0, in_iowait = 0, nr_uninterruptible = 0, nr_iowait = 0;
	struct task_struct *process, *p;

	for_each_process_thread(process, p) {
		if (p->on_rq || READ_ONCE(p->__state) & (TASK_NEW | TASK_DEAD))
			continue;
		uninterruptible += p->sched_contributes_to_load;
		in_iowait += p->in_iowait;
	}
	for_each_possible_cpu(cpu) {
		nr_uninterruptible += cpu_rq(cpu)->nr_uninterruptible;
		nr_iowait += atomic_read(&cpu_rq(cpu)->nr_iowait);
	}
	EXPECT(nr_uninterruptible, uninterruptible);
	EXPECT(nr_iowait, in_iowait);
}

#ifdef CONFIG_SCHED_CORE
RULE(core_tree, TASK, "A task is in its core's tree just while it is runnable and has a cookie.")
{
	struct task_struct *p = view->task;

	if (sched_core_enabled(view->rq) && !task_on_rq_migrating(p))
		EXPECT(sched_core_enqueued(p),
		       p->core_cookie && task_on_rq_queued(p) && !is_delayed(&p->se));
}
#endif
