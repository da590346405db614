// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow handler's two paths. The fast path takes no lock, and serves the usual
 * sample: on time, unthrottled, with no callers, of a task and a file that are already named,
 * and with room to spare in the ring. It commits nothing before it declines a sample, and keeps
 * no statistics: those follow from how far it has moved the ring's head.
 */
#include <linux/ktime.h>
#include <linux/math64.h>

#include "buffer/ring.h"
#include "images/generated_text.h"
#include "sample/overflow.h"
#include "sample/period.h"
#include "sample/record.h"
#include "state/config.h"
#include "state/stats.h"
#include "user.h"
#include "user_pages.h"

static u32 count_test_overflow(struct op_sampler *sampler, const struct op_event_row *row)
{
	WRITE_ONCE(sampler->test_overflows, sampler->test_overflows + 1);
	sampler->test_saw_nmi = in_nmi();
	return row->spec.count;
}

noinline u32 op_general_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	struct op_sampler *sampler = this_cpu_ptr(op_cpu_samplers);
	struct op_period *period = &sampler->periods[event];
	const struct op_event_row *row = &op_events->rows[event];
	u32 weight = period->factor, length;
	u32 mean = row->spec.count * weight;
	u64 began = 0, now;

	if (unlikely(row->kind == OP_KIND_SELF_TEST))
		return count_test_overflow(sampler, row);
	/* This NMI came within the profiler's own work, which is left out like the handler's. */
	if (unlikely(READ_ONCE(sampler->in_tick)) && row->kind != OP_KIND_SOFTWARE)
		return period->shortest + period->choices / 2;
	if (unlikely(!--period->window_left || op_active.times_every_sample))
		began = ktime_get_mono_fast_ns();

	op_begin_update(sampler);
	if (unlikely(weight > 1))
		sampler->stats[OP_STAT_THROTTLED] += weight - BIT(period->thinning);
	period->nr_overdue += 2 * overshoot >= mean;
	if (unlikely(overshoot >= mean)) {
		weight += op_late_weight(sampler, event, overshoot);
		overshoot -= div_u64(overshoot, mean) * mean;
	}
	sampler->stats[OP_STAT_INTERRUPTS]++;
	sampler->stats[OP_STAT_RECEIVED] += weight;
	now = op_active.timeline ? ktime_get_mono_fast_ns() : 0;
	sampler->stats[op_record_sample(sampler, regs, event, weight, now)] += weight;
	if (unlikely(!period->window_left))
		op_throttle(sampler, event, began);
	else if (unlikely(began))
		op_time_sample(sampler, began, ktime_get_mono_fast_ns());
	if (unlikely(period->thinning != READ_ONCE(op_active.thinning)))
		op_take_up_thinning(sampler, event);
	op_end_update(sampler);

	/* A period drawn at random might be over already, and its excess would be lost. */
	if (unlikely(overshoot >= period->shortest))
		length = period->shortest + period->choices / 2;
	else
		length = op_next_period(sampler, period);
	/* The overshoot counts towards the next period, or totals would run low. */
	return likely(overshoot < length) ? length - overshoot : 1;
}

static __always_inline bool find_user_leaf(struct op_sampler *sampler, struct mm_struct *mm,
					   unsigned long pc, struct op_stream_frame *leaf)
{
	struct inode *inode;
	pgoff_t index = 0;

	if (pc >= op_user_limit())
		return false;
	inode = op_look_up_own_code(mm, pc, &index);
	if (!inode || index > OP_OFFSET_MASK >> PAGE_SHIFT)
		return false;
	leaf->offset = (u64)index << PAGE_SHIFT | offset_in_page(pc);
	leaf->cookie = op_peek_file_cookie(inode);
	return op_cookie_set_has(&sampler->requested, leaf->cookie);
}

/* Finds the place last, when there is least else to keep in registers. */
static __always_inline bool store_fast(struct op_sampler *sampler, unsigned long pc,
				       unsigned int event, bool user, bool timed, u64 now)
{
	struct op_sample_record *sample = op_ring_reserve_fast(&sampler->ring);
	struct task_struct *task = current;
	const struct op_task_slot *slot = op_task_slot(sampler, task);
	struct mm_struct *mm = op_task_mm(task);

	if (unlikely(!sample || (user && !mm) || READ_ONCE(slot->key) != op_task_key(task, mm)))
		return false;
	op_fill_sample(sample, task, event, sampler->fast_weight, slot->cookie, user);
	sample->flags = sampler->fast_flags;
	if (timed)
		op_attach_time(sample, op_fast_record_size(false), now);
	if (!user)
		sample->frames[0] = (struct op_stream_frame){ pc };
	if (unlikely(user ? !find_user_leaf(sampler, mm, pc, sample->frames) :
			    op_may_be_generated(pc)))
		return false;
	op_ring_commit(&sampler->ring, op_fast_record_size(timed));
	return true;
}

static __always_inline u32 fast_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot,
					 bool user, bool timed)
{
	/* First, while there are few registers to save. */
	u64 now = timed ? ktime_get_mono_fast_ns() : 0;
	struct op_sampler *sampler = raw_cpu_ptr(op_cpu_samplers);
	struct op_period *period = &sampler->periods[event];

	/* Or the compiler works it out afresh for each field. */
	OPTIMIZER_HIDE_VAR(period);
	if (unlikely(overshoot >= period->fast_below[user] || period->window_left == 1 ||
		     !store_fast(sampler, op_pc_of(regs), event, user, timed, now)))
		return op_general_overflow(regs, event, overshoot);
	period->window_left--;
	return op_next_period(sampler, period) - overshoot;
}

u32 op_user_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot)
{
	return fast_overflow(regs, event, overshoot, true, false);
}

u32 op_kernel_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot)
{
	return fast_overflow(regs, event, overshoot, false, false);
}

u32 op_timed_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot)
{
	if (user_mode(regs))
		return fast_overflow(regs, event, overshoot, true, true);
	return fast_overflow(regs, event, overshoot, false, true);
}

void op_note_period_length(unsigned int event, u64 length)
{
	struct op_period *period = &this_cpu_ptr(op_cpu_samplers)->periods[event];
	const struct op_event_row *row = &op_events->rows[event];

	/* No period is drawn longer than one and a half times the mean. */
	if (row->kind == OP_KIND_SAMPLED && length >= 2ULL * row->spec.count * period->factor)
		period->nr_overdue++;
}
