// SPDX-License-Identifier: GPL-2.0
/*
 * The compiler calls in here at each basic block of the scheduler. That records which blocks have
 * run, and is where a CPU can be stalled so that another overtakes it.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/proc_fs.h>
#include <linux/string.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <asm/sections.h>

#define TABLE_BITS 18
#define MOST_BLOCKS (1 << (TABLE_BITS - 1))
#define MOST_STALLED_FUNCTIONS 8

/* A block is known by where its call returns to, as an offset from _text. */
static u32 table[1 << TABLE_BITS];
static u32 in_order[MOST_BLOCKS];
static atomic_t nr_blocks;
static int nr_read;

static struct {
	bool on;
	u32 one_in, microseconds, state;
	int nr_functions;
	struct {
		unsigned long start, size;
	} functions[MOST_STALLED_FUNCTIONS];
} stalls;

static DEFINE_PER_CPU(u64, rested_at);

static noinline notrace void record(u32 block)
{
	u32 slot = hash_32(block, TABLE_BITS), found;

	if (atomic_read(&nr_blocks) >= MOST_BLOCKS - NR_CPUS * 4)
		return;
	while ((found = READ_ONCE(table[slot]) ?: cmpxchg(&table[slot], 0, block))) {
		if (found == block)
			return;
		slot = (slot + 1) % ARRAY_SIZE(table);
	}
	in_order[atomic_fetch_inc(&nr_blocks)] = block;
}

static noinline notrace void perhaps_stall(unsigned long address)
{
	bool inside = !stalls.nr_functions;
	u64 now, end;

	for (int i = 0; i < stalls.nr_functions; i++)
		inside |= address - stalls.functions[i].start < stalls.functions[i].size;
	if (!inside)
		return;
	stalls.state = stalls.state * 1664525 + 1013904223;
	if (reciprocal_scale(stalls.state, stalls.one_in))
		return;
	now = ktime_get_mono_fast_ns();
	if (now < raw_cpu_read(rested_at))
		return;
	end = now + stalls.microseconds * NSEC_PER_USEC;
	/* Stalls get at most a quarter of a CPU's time, so that it still makes progress. */
	raw_cpu_write(rested_at, end + 3 * (end - now));
	while (ktime_get_mono_fast_ns() < end) {
		/* An emulator goes on to the next vCPU here, which is slow; hence the loop. */
		cpu_relax();
		for (int i = 0; i < 500; i++)
			barrier();
	}
}

void __sanitizer_cov_trace_pc(void);

notrace void __sanitizer_cov_trace_pc(void)
{
	u32 block = _RET_IP_ - (unsigned long)_text;

	if (unlikely(table[hash_32(block, TABLE_BITS)] != block))
		record(block);
	if (unlikely(stalls.on))
		perhaps_stall(_RET_IP_);
}

/* The blocks that have run for the first time since the last read, as 32-bit numbers. */
static ssize_t read_blocks(struct file *file, char __user *buffer, size_t size, loff_t *at)
{
	size_t count = 0;

	while (count < size / sizeof(u32) && nr_read + count < MOST_BLOCKS &&
	       READ_ONCE(in_order[nr_read + count]))
		count++;
	if (copy_to_user(buffer, in_order + nr_read, count * sizeof(u32)))
		return -EFAULT;
	nr_read += count;
	return count * sizeof(u32);
}

/*
 * "SEED ONE_IN MICROSECONDS [FUNCTION...]" stalls at one in so many of those functions' blocks, or
 * of all blocks. A function that the kernel lacks has none. "0" ends the stalls.
 */
static ssize_t write_stalls(struct file *file, const char __user *buffer, size_t size, loff_t *at)
{
	char *text = memdup_user_nul(buffer, min_t(size_t, size, PAGE_SIZE)), *rest, *name;
	unsigned long start, offset;
	int used = 0;

	if (IS_ERR(text))
		return PTR_ERR(text);
	WRITE_ONCE(stalls.on, false);
	stalls.nr_functions = 0;
	if (sscanf(text, "%u %u %u%n", &stalls.state, &stalls.one_in, &stalls.microseconds,
		   &used) == 3) {
		rest = text + used;
		while ((name = strsep(&rest, " \n")) &&
		       stalls.nr_functions < MOST_STALLED_FUNCTIONS) {
			typeof(&stalls.functions[0]) function =
				&stalls.functions[stalls.nr_functions];

			if (!*name)
				continue;
			function->start = start = kallsyms_lookup_name(name);
			if (!start || !kallsyms_lookup_size_offset(start, &function->size, &offset))
				function->size = 0;
			stalls.nr_functions++;
		}
		smp_store_release(&stalls.on, true);
	}
	kfree(text);
	return size;
}

static int __init set_up_blocks(void)
{
	static const struct proc_ops blocks = {.proc_read = read_blocks};
	static const struct proc_ops stall = {.proc_write = write_stalls};

	if (!proc_create("kverdict-blocks", 0400, NULL, &blocks) ||
	    !proc_create("kverdict-stalls", 0200, NULL, &stall))
		return -ENOMEM;
	return 0;
}
late_initcall(set_up_blocks);
