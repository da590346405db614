// SPDX-License-Identifier: GPL-2.0
/*
 * The overflow handler's two paths. The fast path makes no call, and takes the usual
 * sample: on time, unthrottled, with no callers, of a task and a file that are already named,
 * and with room to spare in the ring. It changes nothing before it declines a sample.
 */
#include <linux/ktime.h>
#include <linux/math64.h>

#include "buffer/ring.h"
#include "images/generated_text.h"
#include "sample/overflow.h"
#include "sample/page_tables.h"
#include "sample/period.h"
#include "sample/record.h"
#include "state/config.h"

static u32 count_test_overflow(struct op_cpu *cpu)
{
	WRITE_ONCE(cpu->test_overflows, cpu->test_overflows + 1);
	cpu->test_saw_nmi = in_nmi();
	return op_active.test_period;
}

/* The general path, for samples that the fast path declines. */
static noinline u32 general_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	struct op_cpu *cpu = this_cpu_ptr(op_cpus);
	struct op_period *period = &cpu->periods[event];
	u32 weight = period->factor, length;
	u32 mean = op_events.events[event].count * weight;
	u64 began = 0;

	if (unlikely(op_active.test_period))
		return count_test_overflow(cpu);
	if (unlikely(!--period->window_left || op_active.times_every_sample))
		began = ktime_get_mono_fast_ns();

	raw_write_seqcount_begin(&cpu->sequence);
	if (unlikely(weight > 1))
		cpu->stats[OP_STAT_THROTTLED] += weight - 1;
	period->nr_overdue += overshoot >= mean / 2;
	if (unlikely(overshoot >= mean)) {
		weight += op_late_weight(cpu, event, overshoot);
		overshoot -= div_u64(overshoot, mean) * mean;
	}
	cpu->stats[OP_STAT_INTERRUPTS]++;
	cpu->stats[OP_STAT_RECEIVED] += weight;
	cpu->stats[op_record_sample(cpu, regs, event, weight)] += weight;
	if (unlikely(!period->window_left))
		op_throttle(cpu, event, began);
	else if (unlikely(began))
		op_time_sample(cpu, began, ktime_get_mono_fast_ns());
	raw_write_seqcount_end(&cpu->sequence);

	/* A period drawn at random might be over already, and its excess would be lost. */
	if (unlikely(overshoot >= period->shortest))
		length = period->shortest + period->choices / 2;
	else
		length = op_next_period(cpu, period);
	/* The overshoot counts towards the next period, or totals would run low. */
	return likely(overshoot < length) ? length - overshoot : 1;
}

static __always_inline bool find_user_leaf(struct op_cpu *cpu, struct mm_struct *mm,
					   unsigned long pc, struct op_stream_frame *leaf)
{
	struct inode *inode;
	pgoff_t index;

	if (!mm || pc >= op_user_limit())
		return false;
	inode = op_look_up_own_code(mm, pc, &index);
	if (!inode || index > OP_OFFSET_MASK >> PAGE_SHIFT)
		return false;
	leaf->cookie = op_peek_file_cookie(inode);
	leaf->offset = (u64)index << PAGE_SHIFT | offset_in_page(pc);
	return op_cookie_set_has(&cpu->requested, leaf->cookie);
}

static __always_inline u32 fast_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot,
					 bool timed)
{
	/* First, while there are few registers to save. */
	u64 now = timed ? ktime_get_mono_fast_ns() : 0;
	struct op_cpu *cpu = raw_cpu_ptr(op_cpus);
	struct op_period *period = &cpu->periods[event];
	struct mm_struct *mm = op_task_mm(current);
	const struct op_task_slot *slot = op_task_slot(cpu, current);
	struct op_sample_record *sample;
	struct op_stream_frame leaf;
	bool user;

	if (unlikely(!regs))
		goto general;
	user = user_mode(regs);
	if (unlikely(overshoot >= period->fast_below[user] || period->window_left == 1))
		goto general;
	sample = op_ring_reserve_fast(&cpu->ring);
	leaf = (struct op_stream_frame){ instruction_pointer(regs) };
	if (unlikely(!sample ||
		     (user ? !find_user_leaf(cpu, mm, instruction_pointer(regs), &leaf) :
			     op_may_be_generated(instruction_pointer(regs))) ||
		     READ_ONCE(slot->key) != op_task_key(current, mm)))
		goto general;

	op_fill_sample(sample, current, event, 1, slot->cookie, user, leaf);
	if (timed)
		op_attach_time(sample, sizeof(*sample) + sizeof(leaf), now);
	raw_write_seqcount_begin(&cpu->sequence);
	op_ring_commit(&cpu->ring,
		       sizeof(*sample) + sizeof(leaf) + timed * sizeof(struct op_time_attachment));
	cpu->stats[OP_STAT_RECEIVED]++;
	cpu->stats[OP_STAT_STORED]++;
	cpu->stats[OP_STAT_INTERRUPTS]++;
	raw_write_seqcount_end(&cpu->sequence);
	period->window_left--;
	return op_next_period(cpu, period) - overshoot;

general:
	return general_overflow(regs, event, overshoot);
}

u32 op_timed_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	return fast_overflow(regs, event, overshoot, true);
}

u32 op_untimed_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	return fast_overflow(regs, event, overshoot, false);
}

void op_note_period_length(unsigned int event, u64 length)
{
	struct op_period *period = &this_cpu_ptr(op_cpus)->periods[event];

	/* No period is drawn longer than one and a half times the mean. */
	if (!op_active.test_period &&
	    length >= 2ULL * op_events.events[event].count * period->factor)
		period->nr_overdue++;
}
