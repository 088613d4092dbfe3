// SPDX-License-Identifier: GPL-2.0
/* The counts behind pressure stall information. */

#ifdef CONFIG_PSI
RULE(psi_flags, TASK, "PSI takes a task for runnable, and for running, just when it is.")
{
	struct task_struct *p = view->task;

	if (static_branch_likely(&psi_disabled) || task_on_rq_migrating(p))
		return;
	EXPECT(!!(p->psi_flags & TSK_RUNNING), task_on_rq_queued(p) && !is_delayed(&p->se));
	EXPECT(!!(p->psi_flags & TSK_ONCPU), p == running_task(view->rq));
}

static void recount_pressure(struct view *view, struct cgroup *cgroup)
{
	struct task_struct *process, *p;
	struct psi_group_cpu *counts;
	int cpu, running, on_cpu, in_iowait;

	for_each_possible_cpu(cpu) {
		view->rq = cpu_rq(cpu);
		counts = per_cpu_ptr(cgroup_psi(cgroup)->pcpu, cpu);
		running = on_cpu = in_iowait = 0;
		for_each_process_thread(process, p) {
			if (!p->psi_flags || task_cpu(p) != cpu ||
			    !cgroup_is_descendant(task_dfl_cgroup(p), cgroup))
				continue;
			running += !!(p->psi_flags & TSK_RUNNING);
			on_cpu += !!(p->psi_flags & TSK_ONCPU);
			in_iowait += !!(p->psi_flags & TSK_IOWAIT);
		}
		EXPECT(counts->tasks[NR_RUNNING], running);
		EXPECT(counts->tasks[NR_IOWAIT], in_iowait);
		EXPECT(!!(counts->state_mask & PSI_ONCPU), on_cpu);
	}
}

RULE(psi_counts, SYSTEM, "Each cgroup's PSI counts on a CPU are those of its tasks' flags.")
{
	struct cgroup_subsys_state *css;

	if (!cgroup_psi_enabled() || static_branch_likely(&psi_disabled) || any_task_unlisted())
		return;
	css_for_each_descendant_pre(css, &cgrp_dfl_root.cgrp.self) {
		struct cgroup_subsys_state *cpu =
			rcu_dereference_raw(css->cgroup->subsys[cpu_cgrp_id]);

		view->group = cpu ? container_of(cpu, struct task_group, css) : NULL;
		if (css->flags & CSS_ONLINE)
			recount_pressure(view, css->cgroup);
	}
}
#endif
