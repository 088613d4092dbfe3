// SPDX-License-Identifier: GPL-2.0
/* SCHED_DEADLINE and the fair server. */

#define dl_entity_at(node) rb_entry(node, struct sched_dl_entity, rb_node)

/* The bandwidth of a CPU's servers: of all, or of those that are at work. */
static u64 server_bandwidth(struct rq *rq, bool contending)
{
	u64 sum = 0;
#if HAS_FAIR_SERVER
	struct sched_dl_entity *servers[] = {
		&rq->fair_server,
#if HAS_rq__ext_server
		&rq->ext_server,
#endif
	};

	for (int i = 0; i < ARRAY_SIZE(servers); i++) {
#if HAS_sched_dl_entity__dl_bw_attached || SINCE(7, 3)
		if (!servers[i]->dl_bw_attached)
			continue;
#endif
		if (!contending || servers[i]->dl_server_active || servers[i]->dl_non_contending)
			sum += servers[i]->dl_bw;
	}
#endif
	return sum;
}

static u64 reserved_bandwidth(struct task_struct *p)
{
	bool special = p->dl.flags & SCHED_FLAG_SUGOV;

	return task_has_dl_policy(p) && !special ? p->dl.dl_bw : 0;
}

/* A dead task keeps its bandwidth for up to a period, and is in no list by then. */
static u64 dead_until;

OBSERVER(dead_deadline_tasks)
{
	struct task_struct *p = view->task;

	if (p && p->exit_state && p->dl.dl_bw)
		dead_until = max(dead_until, ktime_get_mono_fast_ns() + 2 * p->dl.dl_period +
						     abs(p->dl.deadline - view->rq->clock));
}

static bool any_bandwidth_unlisted(void)
{
	NEEDS(dead_deadline_tasks);
	return any_task_unlisted() || ktime_get_mono_fast_ns() < dead_until;
}

RULE(dl_queue, CPU, "The deadline queue counts its entities, sorts them, and knows the earliest.")
{
	struct sched_dl_entity *entity, *before = NULL;
	struct dl_rq *queue = &view->rq->dl;
	struct rb_node *node;
	int entities = 0;

	for_each_node_of(node, &queue->root) {
		entity = dl_entity_at(node);
		entities++;
		EXPECT(entity->dl_throttled, false);
		if (before)
			expect_within(view, "the step from one deadline to the next",
				      entity->deadline - before->deadline, 0, S64_MAX);
		else
			EXPECT(queue->earliest_dl.curr, entity->deadline);
		before = entity;
	}
	EXPECT(queue->dl_nr_running, entities);
}

RULE(cpudl, CPU,
     "The root domain knows each CPU's earliest deadline, and which online CPUs have none.")
{
	struct rq *rq = view->rq;
	struct cpudl *heap = &rq->rd->cpudl;
	int cpu = cpu_of(rq), index;

	if (!raw_spin_trylock(&heap->lock))
		return;
	index = heap->elements[cpu].idx;
	expect_within(view, "whether cpudl takes it for free",
		      cpumask_test_cpu(cpu, heap->free_cpus), rq->online && !rq->dl.dl_nr_running,
		      rq->online && !rq->dl.dl_nr_running);
	if (rq->online)
		expect_within(view, "its deadline in cpudl",
			      index == IDX_INVALID ? 0 : heap->elements[index].dl,
			      rq->dl.earliest_dl.curr, rq->dl.earliest_dl.curr);
	raw_spin_unlock(&heap->lock);
}

RULE(dl_task_will_run, TASK,
     "A runnable deadline task is queued, or has a timer that will queue it.")
{
	struct task_struct *p = view->task;

	if (p->sched_class != &dl_sched_class || !task_on_rq_queued(p))
		return;
	EXPECT(!RB_EMPTY_NODE(&p->dl.rb_node) || hrtimer_active(&p->dl.dl_timer), true);
}

RULE(dl_cpu_bandwidth, SYSTEM, "A CPU's deadline bandwidth is that of its tasks and servers.")
{
	struct task_struct *process, *p;
	s64 all, contending;
	struct rq *rq;
	int cpu;

	if (any_bandwidth_unlisted())
		return;
	for_each_possible_cpu(cpu) {
		view->rq = rq = cpu_rq(cpu);
		all = server_bandwidth(rq, false);
		contending = server_bandwidth(rq, true);
		for_each_process_thread(process, p) {
			if (task_cpu(p) != cpu || p->exit_state)
				continue;
			all += reserved_bandwidth(p);
			if (p->on_rq || p->dl.dl_non_contending)
				contending += reserved_bandwidth(p);
		}
		EXPECT(rq->dl.this_bw, all);
		EXPECT(rq->dl.running_bw, contending);
	}
}

RULE(dl_domain_bandwidth, SYSTEM,
     "A root domain's admitted bandwidth is that of its tasks and servers.")
{
	struct task_struct *process, *p;
	s64 tasks, leaving, servers, least;
	bool changed = false;
	struct root_domain *domain;
	int cpu, other;

	if (any_bandwidth_unlisted())
		return;
	for_each_cpu(cpu, cpu_active_mask) {
		view->rq = cpu_rq(cpu);
		domain = view->rq->rd;
		if (cpu != cpumask_first_and(domain->span, cpu_active_mask))
			continue;
		tasks = leaving = servers = 0;
		for_each_cpu_and(other, domain->span, cpu_active_mask) {
			servers += server_bandwidth(cpu_rq(other), false);
			changed |= HAS_FAIR_SERVER &&
				   server_bandwidth(cpu_rq(other), false) != BW_UNIT / 20;
		}
		for_each_process_thread(process, p) {
			/* One that sleeps on a CPU that has gone is counted where it may wake. */
			if (!cpu_active(task_cpu(p)) && task_rq(p)->rd != domain)
				leaving += reserved_bandwidth(p);
			if (task_rq(p)->rd != domain || p->exit_state)
				continue;
			tasks += reserved_bandwidth(p);
			/* One that has left the class keeps its part until its lag is zero. */
			if (!task_has_dl_policy(p) && hrtimer_active(&p->dl.inactive_timer))
				leaving += p->dl.dl_bw;
		}
		/*
		 * In 6.12 a rebuild of the domains forgets the servers, and one that is lowered
		 * afterwards is taken off all the same.
		 */
		least = SINCE(6, 14) ? tasks + servers : changed ? S64_MIN : tasks;
		EXPECT_WITHIN(domain->dl_bw.total_bw, least, tasks + leaving + servers);
	}
}

RULE(server_is_started, CPU,
     "A CPU with fair tasks has its fair server started, unless that is off.")
{
	static bool boot_cpu_was_served;
	struct rq *rq = view->rq;

	/* It starts when an empty queue gets a task. The boot CPU's had one before it existed. */
	if (cpu_of(rq) == 0 && !rq->fair_server.dl_server_active && !boot_cpu_was_served)
		return;
	if (cpu_of(rq) == 0)
		boot_cpu_was_served = true;
	if (h_nr_queued(&rq->cfs) && rq->fair_server.dl_runtime && cpu_active(cpu_of(rq)))
		EXPECT(rq->fair_server.dl_server_active, true);
}

RULE(server_will_run, CPU,
     "A started fair server is queued or has a timer; a stopped one is not queued.")
{
	struct sched_dl_entity *server = &view->rq->fair_server;
	bool queued = !RB_EMPTY_NODE(&server->rb_node);

	if (server->dl_server_active)
		expect_within(view, "whether it is queued or has a timer",
			      queued || hrtimer_active(&server->dl_timer), 1, 1);
	else
		expect_within(view, "whether it is queued", queued, 0, 0);
}

RULE(server_budget, CPU,
     "A fair server has at most its runtime left, and a deadline within two periods.")
{
	struct sched_dl_entity *server = &view->rq->fair_server;

	if (!server->dl_server_active)
		return;
	EXPECT_WITHIN(server->runtime, -(s64)NSEC_PER_SEC, server->dl_runtime);
	/* An overrun is paid for in whole periods. */
	expect_within(view, "the time to its deadline in ns", server->deadline - view->rq->clock,
		      S64_MIN,
		      (2 + div64_u64(20 * NSEC_PER_MSEC, max_t(u64, server->dl_runtime, 1))) *
			      server->dl_period);
}

static DEFINE_PER_CPU(u64, server_needed_at);
static DEFINE_PER_CPU(u64, server_settings);

RULE(server_stops_when_idle, PROGRESS,
     "A fair server stops within four periods of the last fair task, and wakes the CPU no more.")
{
	struct rq *rq = view->rq;
	struct sched_dl_entity *server = &rq->fair_server;
	u64 now = ktime_get_mono_fast_ns();
	u64 settings = server->dl_server_active ? server->dl_period + server->dl_runtime : 0;
	/* A write to its files starts it, perhaps long after the last look at an idle CPU. */
	bool restarted = this_cpu_xchg(server_settings, settings) != settings;

	/* An overrun is paid for in whole periods, and a deadline task can hold the server up. */
	if (view->task || !settings || restarted || h_nr_queued(&rq->cfs) || rq->dl.dl_nr_running ||
	    server->dl_runtime < 10 * NSEC_PER_MSEC)
		this_cpu_write(server_needed_at, now);
	expect_within(view, "for how many ns it has had no task",
		      now - this_cpu_read(server_needed_at), 0, 4 * server->dl_period);
}

RULE(server_of_offline_cpu, SYSTEM, "An offline CPU's fair server is stopped.")
{
	int cpu;

	for_each_possible_cpu(cpu) {
		view->rq = cpu_rq(cpu);
		if (cpu_online(cpu))
			continue;
		EXPECT(view->rq->fair_server.dl_server_active, false);
		EXPECT(hrtimer_active(&view->rq->fair_server.dl_timer), false);
	}
}
