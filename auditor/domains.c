// SPDX-License-Identifier: GPL-2.0
/* Root domains and scheduling domains. The host checks their spans against the cpusets. */

RULE(root_domain, SYSTEM,
     "A CPU is in its root domain's span, and online there just while it is active.")
{
	struct rq *rq;
	int cpu, other;

	for_each_possible_cpu(cpu) {
		view->rq = rq = cpu_rq(cpu);
		EXPECT(rq->online, cpu_active(cpu));
		EXPECT(cpumask_test_cpu(cpu, rq->rd->online), cpu_active(cpu));
		for_each_possible_cpu(other)
			EXPECT(cpumask_test_cpu(other, rq->rd->span), cpu_rq(other)->rd == rq->rd);
	}
}

RULE(domain_hierarchy, SYSTEM,
     "A CPU's domains nest within its root domain, and their groups cover them.")
{
	static struct cpumask covered;
	struct sched_domain *domain;
	struct sched_group *group;
	int cpu;

	for_each_cpu(cpu, cpu_active_mask) {
		view->rq = cpu_rq(cpu);
		for_each_domain(cpu, domain) {
			const struct cpumask *span = sched_domain_span(domain);

			EXPECT(cpumask_test_cpu(cpu, sched_group_span(domain->groups)), true);
			EXPECT(domain->span_weight, cpumask_weight(span));
			EXPECT(cpumask_subset(span, domain->parent
							    ? sched_domain_span(domain->parent)
							    : view->rq->rd->span),
			       true);
			cpumask_clear(&covered);
			group = domain->groups;
			do {
				cpumask_or(&covered, &covered, sched_group_span(group));
				group = group->next;
			} while (group != domain->groups);
			EXPECT(cpumask_equal(&covered, span), true);
		}
	}
}

RULE(cache_domain, SYSTEM,
     "The domain in which a CPU's wake-ups search is one of its present domains.")
{
	struct sched_domain *cache, *domain;
	int cpu;

	for_each_cpu(cpu, cpu_active_mask) {
		view->rq = cpu_rq(cpu);
		cache = rcu_dereference_raw(per_cpu(sd_llc, cpu));
		for_each_domain(cpu, domain)
			if (domain == cache)
				break;
		expect_within(view, "whether sd_llc is among its domains", domain == cache, 1, 1);
		if (domain)
			EXPECT(per_cpu(sd_llc_size, cpu), domain->span_weight);
	}
}

#ifdef CONFIG_SCHEDSTATS
RULE(balance_counts, SYSTEM, "A domain counts no more pulls of cache-hot tasks than pulls.")
{
	struct sched_domain *domain;
	int cpu;

	for_each_cpu(cpu, cpu_active_mask) {
		view->rq = cpu_rq(cpu);
		for_each_domain(cpu, domain)
			for (int idle = 0; idle < CPU_MAX_IDLE_TYPES; idle++)
				EXPECT_WITHIN(domain->lb_hot_gained[idle], 0,
					      domain->lb_gained[idle]);
	}
}
#endif

#ifdef CONFIG_CPUSETS
#define for_each_cpuset_css(css)                                                                   \
	css_for_each_descendant_pre(css, task_css_check(&init_task, cpuset_cgrp_id, true))

RULE(cpuset_move_is_over, SYSTEM,
     "Once a move has been made or refused, no cpuset keeps a place or bandwidth for it.")
{
	struct cgroup_subsys_state *css;

	for_each_cpuset_css(css)
	{
		struct cpuset *cpuset = container_of(css, struct cpuset, css);

#if HAS_cpuset__attach_in_progress
		EXPECT(cpuset->attach_in_progress, 0);
#endif
		EXPECT(cpuset->nr_migrate_dl_tasks, 0);
		EXPECT(cpuset->sum_migrate_dl_bw, 0);
	}
}

RULE(cpuset_deadline_count, SYSTEM,
     "A cpuset counts its deadline tasks, whose bandwidth a rebuild needs.")
{
	struct cgroup_subsys_state *css;
	struct task_struct *process, *p;
	int tasks;

	if (any_task_unlisted())
		return;
	for_each_cpuset_css(css)
	{
		struct cpuset *cpuset = container_of(css, struct cpuset, css);

		tasks = 0;
		for_each_process_thread(process, p) {
			if (p->exit_state || task_css_check(p, cpuset_cgrp_id, true) != css)
				continue;
			tasks += task_has_dl_policy(p);
		}
		/* Too many only cost time, and a task that exits is never taken off. */
		EXPECT_WITHIN(atomic_read(&cpuset->nr_deadline_tasks), tasks, INT_MAX);
	}
}
#endif

/* One line for each active CPU: its number, and the CPUs that it balances with. */
static int show_domains(struct seq_file *file, void *unused)
{
	struct sched_domain *domain, *top;
	int cpu;

	rcu_read_lock();
	for_each_cpu(cpu, cpu_active_mask) {
		top = NULL;
		for_each_domain(cpu, domain)
			top = domain;
		seq_printf(file, "%d %*pbl\n", cpu,
			   cpumask_pr_args(top ? sched_domain_span(top) : cpumask_of(cpu)));
	}
	rcu_read_unlock();
	return 0;
}

SETUP(domains)
{
	return proc_create_single("kverdict-domains", 0400, NULL, show_domains) ? 0 : -ENOMEM;
}
