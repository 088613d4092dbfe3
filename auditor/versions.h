/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between kernels. "install" defines HAS_STRUCT__MEMBER as 0 or 1.
 *
 * A change of design counts as present if the kernel has its member, or is as new as the first
 * release known to have it. A series that renames the member then loses the rules that read it,
 * and is not held to an older design.
 */

#define SINCE(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))

#define USES_EEVDF (HAS_sched_entity__deadline || SINCE(6, 6))
#define DELAYS_DEQUEUE (HAS_sched_entity__sched_delayed || SINCE(6, 12))
#define HAS_FAIR_SERVER (HAS_rq__fair_server || SINCE(6, 12))
/* Tasks are throttled one by one, and their queues stay in the hierarchy. */
#define THROTTLES_TASKS (HAS_task_struct__throttled || SINCE(6, 18))
/* The tasks of all groups are on the root's timeline. */
#define ONE_TIMELINE (HAS_sched_entity__h_load || SINCE(7, 3))

#if HAS_cfs_rq__nr_queued
#define nr_queued(queue) ((queue)->nr_queued)
#else
#define nr_queued(queue) ((queue)->nr_running)
#endif

#if HAS_cfs_rq__h_nr_queued
#define h_nr_queued(queue) ((queue)->h_nr_queued)
#else
#define h_nr_queued(queue) ((queue)->h_nr_running)
#endif

#if HAS_cfs_rq__h_nr_idle
#define h_nr_idle(queue) ((queue)->h_nr_idle)
#else
#define h_nr_idle(queue) ((queue)->idle_h_nr_running)
#endif

#if HAS_cfs_rq__sum_w_vruntime
#define sum_w_vruntime(queue) ((queue)->sum_w_vruntime)
#define sum_weight(queue) ((queue)->sum_weight)
#else
#define sum_w_vruntime(queue) ((queue)->avg_vruntime)
#define sum_weight(queue) ((queue)->avg_load)
#endif

#if HAS_cfs_rq__zero_vruntime
#define zero_vruntime(queue) ((queue)->zero_vruntime)
#else
#define zero_vruntime(queue) ((queue)->min_vruntime)
#endif

#if HAS_task_group__se
#define queue_of(group, cpu) ((group)->cfs_rq[cpu])
#define entity_of(group, cpu) ((group)->se[cpu])
#else
#define queue_of(group, cpu) tg_cfs_rq(group, cpu)
#define entity_of(group, cpu) tg_se(group, cpu)
#endif

#if DELAYS_DEQUEUE
#define is_delayed(se) ((se)->sched_delayed)
#else
#define is_delayed(se) false
#endif

#if THROTTLES_TASKS
#define is_throttled_task(p) ((p)->throttled)
#else
#define is_throttled_task(p) false
#endif

#if ONE_TIMELINE
#define running_member(queue) ((queue)->h_curr)
#define timeline_weight(se) ((se)->h_load.weight)
#else
#define running_member(queue) ((queue)->curr)
#define timeline_weight(se) ((se)->load.weight)
#endif

/* An entity's weight as the average vruntime counts it. */
#if HAS_cfs_rq__sum_shift || SINCE(7, 3)
#define summed_weight(queue, se)                                                                   \
	((queue)->sum_shift ? max(2UL, timeline_weight(se) >> (queue)->sum_shift)                  \
			    : timeline_weight(se))
#else
#define summed_weight(queue, se) scale_load_down(timeline_weight(se))
#endif

/* The task that the classes take to be running. With proxy execution another runs in its place. */
#if HAS_rq__donor
#define picked_task(rq) rcu_dereference_raw((rq)->donor)
#else
#define picked_task(rq) rcu_dereference_raw((rq)->curr)
#endif

#define running_task(rq) rcu_dereference_raw((rq)->curr)
#define is_fair(p) ((p)->sched_class == &fair_sched_class)
#define task_of_entity(entity) container_of(entity, struct task_struct, se)
#define for_each_node_of(node, tree) for (node = rb_first_cached(tree); node; node = rb_next(node))
