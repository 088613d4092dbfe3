/* SPDX-License-Identifier: GPL-2.0 */
/* How a rule is declared, what it is shown, and how it reports. */

enum scope {
	/* Under the run queue's lock: at a context switch, after a timer, and after each step. */
	AUDIT_CPU,
	AUDIT_QUEUE,	/* A cfs_rq, with the entities that it counts. */
	AUDIT_TIMELINE, /* A cfs_rq that picks, with the entities that it picks among. */
	/* With every run queue locked, after each step. */
	AUDIT_TASK,
	AUDIT_GROUP, /* A task group. */
	AUDIT_SYSTEM,
	/* At every context switch, with the task that leaves; and after a timer, with none. */
	AUDIT_PROGRESS,
	AUDIT_FORK, /* A new task that has just been queued. */
	NR_SCOPES
};

struct rule;

/* What a rule is looking at. Only the fields of its scope are set. */
struct view {
	struct rule *rule;
	struct rq *rq;
	struct task_group *group;
	struct cfs_rq *queue;
	struct sched_entity **members;
	int nr_members;
	struct task_struct *task;
	int looks_left; /* See rule.suspects. Zero where one look is proof. */
	bool repeated;
};

struct rule {
	const char *name, *promise;
	void (*check)(struct view *view);
	struct rule *next;
	bool reported;
	/*
	 * From another CPU, an operation can be seen half done. So there a rule is broken only if
	 * several looks find the same thing wrong. These have a bit for each such thing.
	 */
	u64 suspects, earlier_suspects;
};

static struct rule *rules[NR_SCOPES];
static void (*walks[NR_SCOPES])(struct view view);

/*
 * The rule is called by its `id`, with dashes for underscores. It brings in the walk of its scope,
 * and so is dropped with that.
 */
#define RULE(id, scope, sentence)                                                                  \
	static void check_##id(struct view *view);                                                 \
	static int __init add_##id(void)                                                           \
	{                                                                                          \
		static struct rule rule = {.name = #id, .promise = sentence, .check = check_##id}; \
		walks[AUDIT_##scope] = audit_##scope;                                              \
		rule.next = rules[AUDIT_##scope];                                                  \
		rules[AUDIT_##scope] = &rule;                                                      \
		return 0;                                                                          \
	}                                                                                          \
	device_initcall(add_##id);                                                                 \
	static void check_##id(struct view *view)

/* Only takes notes at each context switch, for rules that name it with NEEDS(). */
#define OBSERVER(id) RULE(observe_##id, PROGRESS, "")
#define NEEDS(id) ((void)check_observe_##id)

/* Runs late in the boot. */
#define SETUP(id)                                                                                  \
	static int __init set_up_##id(void);                                                       \
	late_initcall(set_up_##id);                                                                \
	static int __init set_up_##id(void)

/* Cleared when a trial begins, so that each trial is judged by itself. */
static struct {
	u64 longest_slice;
	unsigned long lightest_task;
} seen;

static DEFINE_RAW_SPINLOCK(report_lock);

static void report(struct view *view, const char *what, s64 value, s64 least, s64 most)
{
	static char name[48], place[256], group[128], wanted[64];
	struct rule *rule = view->rule;
	unsigned long flags;
	int length = 0;

	if (view->repeated) {
		u64 bit = BIT_ULL(hash_64((unsigned long)what ^ (unsigned long)view->rq ^
						  (unsigned long)view->group << 1 ^
						  (unsigned long)view->task << 2,
					  6));

		rule->suspects |= bit & rule->earlier_suspects;
		if (view->looks_left || !(bit & rule->earlier_suspects))
			return;
	}
	raw_spin_lock_irqsave(&report_lock, flags);
	if (rule->reported)
		goto unlock;
	rule->reported = true;
	strscpy(name, rule->name, sizeof(name));
	strreplace(name, '_', '-');
	place[0] = 0;
	if (view->rq)
		length += scnprintf(place, sizeof(place), "CPU %d, ", cpu_of(view->rq));
	if (view->group) {
		strscpy(group, "of a session", sizeof(group));
		if (view->group->css.cgroup)
			cgroup_path(view->group->css.cgroup, group, sizeof(group));
		length += scnprintf(place + length, sizeof(place) - length, "group %s, ", group);
	}
	if (view->task)
		scnprintf(place + length, sizeof(place) - length, "task %s/%d, ", view->task->comm,
			  view->task->pid);
	if (least == most)
		scnprintf(wanted, sizeof(wanted), "%lld", least);
	else
		scnprintf(wanted, sizeof(wanted), "from %lld to %lld", least, most);
	printk_deferred(KERN_ERR "kverdict-audit: %s: %s%s is %lld, and should be %s. %s\n", name,
			place, what, value, wanted, rule->promise);
unlock:
	raw_spin_unlock_irqrestore(&report_lock, flags);
}

static __always_inline void expect_within(struct view *view, const char *what, s64 value, s64 least,
					  s64 most)
{
	if (unlikely(value < least || value > most))
		report(view, what, value, least, most);
}

/* The report calls a value by its expression. */
#define EXPECT_WITHIN(value, least, most) expect_within(view, #value, value, least, most)
#define EXPECT(value, wanted)                                                                      \
	do {                                                                                       \
		s64 once = (wanted);                                                               \
		expect_within(view, #value, value, once, once);                                    \
	} while (0)

static void check_all(enum scope scope, const struct view *subject)
{
	struct rule *rule;
	struct view view;

	for (rule = rules[scope]; rule; rule = rule->next) {
		view = *subject;
		view.rule = rule;
		rule->check(&view);
	}
}

static void walk(enum scope scope, struct view view)
{
	if (walks[scope])
		walks[scope](view);
}
