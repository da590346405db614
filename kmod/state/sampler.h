/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampler owns all that it takes to write a sample: a ring, scratch space, caches and
 * statistics. Only one context uses it at a time, so the sample path takes no lock. Each CPU
 * has one, for the task that it interrupts, and so has the thread that samples waiting tasks.
 *
 * Only small state may use DEFINE_PER_CPU(): all modules share 8 KB for it, and one that finds
 * no room does not load. The rest uses alloc_percpu().
 */
#ifndef OPROFILE_STATE_SAMPLER_H
#define OPROFILE_STATE_SAMPLER_H

#include <linux/cache.h>
#include <linux/percpu.h>
#include <linux/seqlock.h>

#include "compat/compat.h"
#include "oprofilefs/stream.h"

/* See buffer/ring.h. */
struct op_ring {
	u8 *data;
	unsigned long size;
	unsigned long largest_record;
	/* Levels of fill, in rising order: wake the reader, stop copying stacks, and hurry it. */
	unsigned long wake_level;
	unsigned long copy_level;
	unsigned long urgent_level;
	/* What the settings gave for the first, which op_rings_pace() may lower. */
	unsigned long highest_wake_level;
	unsigned long head;

	/* The reader's side: tail <= limit <= resolved <= head. */
	unsigned long tail ____cacheline_aligned;
	/* The end of the reader's current pass. */
	unsigned long limit;
	/* Up to here, kernel addresses have been turned into offsets. */
	unsigned long resolved;
};

/* How one event is being sampled. See sample/period.h. */
struct op_period {
	/* Periods are drawn from the "choices" values that begin at "shortest". */
	u32 shortest;
	u32 choices;
	/* For kernel and user mode: the fast path takes overshoots below this. 0 turns it off. */
	u32 fast_below[2];
	/* Each sample stands for this many of the event's counts: the throttle's, times 2^thinning. */
	u32 factor;
	u32 thinning;
	u32 window_left;
	/* In this window: interrupts that came half a period late, or more. */
	u32 nr_overdue;
	/* What a sample takes: of late, and when one was last timed. */
	u32 sample_ns;
	u32 timed_ns;
	u64 window_start;
};

#define OP_COOKIE_SET_SIZE 1024

/* See images/cookie.h. */
struct op_cookie_set {
	u64 slots[OP_COOKIE_SET_SIZE];
};

#define OP_TASK_SLOTS 128

/* See sample/task.h. */
struct op_task_slot {
	unsigned long key;
	/* The low bits of the task's start time, which tell it from others that share the slot. */
	u32 born;
	u64 cookie;
};

/* Each belongs to a later layer, which allocates one for every sampler. */
struct op_naming;
struct op_request_queue;
struct op_scratch;
struct op_python_sampler;

struct op_sampler {
	/* Lets a reader take stats and the ring's head as of one moment. */
	seqcount_t sequence;
	u32 random;
	u64 stats[OP_NR_STATS];
	/* The stats cover the ring up to here. Past it lie the fast path's records, all alike. */
	unsigned long counted;
	unsigned int fast_record_size;
	u32 fast_weight;
	u8 fast_flags;
	u32 longest_sample_ns;
	/* A tick of wall time, or a software event, is using this sampler, and an NMI must not. */
	bool in_tick;
	/* The sample is of a context switch, so nothing may be done that could wake a task. */
	bool in_scheduler;
	/* Wall time is about to be thinned out, so the counters must leave it its part of the limit. */
	bool shares_limit;
	/* What the profiler has spent on this CPU since its last tick of wall time. */
	u64 unpaid_ns;
	/* What the handler saw during the self-test. */
	unsigned int test_overflows;
	bool test_saw_nmi;
	struct op_scratch *scratch;
	struct op_naming *naming;
	/* NULL until the reader describes an interpreter. */
	struct op_python_sampler *python;
	struct op_ring ring;
	struct op_period periods[OP_MAX_EVENTS];
	struct op_task_slot tasks[OP_TASK_SLOTS];
	/* The images whose names this sampler has requested, and the tasks that it has described. */
	struct op_cookie_set requested;
	struct op_request_queue *requests;
	struct op_sampler *next;
};

extern struct op_sampler __percpu *op_cpu_samplers;

static inline struct op_sampler *op_cpu_sampler(unsigned int cpu)
{
	return per_cpu_ptr(op_cpu_samplers, cpu);
}

extern struct op_sampler op_wall_sampler;
extern struct op_sampler *op_first_sampler;

#define op_for_each_sampler(sampler) \
	for (sampler = op_first_sampler; sampler; sampler = sampler->next)

int op_samplers_init(void);
void op_samplers_exit(void);

#endif
