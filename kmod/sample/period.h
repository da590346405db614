/* SPDX-License-Identifier: GPL-2.0 */
/* When the next sample comes, and how many periods this one stands for: its weight. */
#ifndef OPROFILE_SAMPLE_PERIOD_H
#define OPROFILE_SAMPLE_PERIOD_H

#include "state/sampler.h"

/* Only while no source is running. */
void op_periods_reset(void);

/* While that CPU's counter is stopped: the events until its first overflow, 1 to OP_MAX_PERIOD. */
u32 op_first_period(unsigned int cpu_number, unsigned int event);

/* The periods that went by unseen in @overshoot, as far as this sample may stand for them. */
u32 op_late_weight(struct op_sampler *sampler, unsigned int event, u64 overshoot);
/* Gives how long a sample took, and keeps the longest. */
u32 op_time_sample(struct op_sampler *sampler, u64 began, u64 now);
/* Reconsiders the throttle at the end of a window, whose last sample began at @began. */
void op_throttle(struct op_sampler *sampler, unsigned int event, u64 began);

/* In the handler, before it draws a period: takes up the thinning that the reader has asked for. */
void op_take_up_thinning(struct op_sampler *sampler, unsigned int event);

/* In process context: what the reader spends on a sample, which the throttle adds to its own. */
void op_note_reader_cost(u64 ns);

/* 0 to @limit - 1, from the high bits of a linear congruential generator. */
static inline u32 op_random_below(struct op_sampler *sampler, u32 limit)
{
	sampler->random = sampler->random * 1664525 + 1013904223;
	return (u64)sampler->random * limit >> 32;
}

static inline u32 op_next_period(struct op_sampler *sampler, const struct op_period *period)
{
	return period->shortest + op_random_below(sampler, period->choices);
}

#endif
