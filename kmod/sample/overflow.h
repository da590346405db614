/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample folder turns one counter overflow into one record, and this is its entry.
 *
 * Everything in the folder runs in the overflow handler, which may be an NMI and does not
 * nest, or for wall time with interrupts off. It never waits, allocates or logs. It writes its
 * own sampler, and Documentation/internals/design.md lists the little else that it writes.
 */
#ifndef OPROFILE_SAMPLE_OVERFLOW_H
#define OPROFILE_SAMPLE_OVERFLOW_H

#include <linux/ptrace.h>

#include "state/config.h"

/* The fast path has a form for each case, so that none saves the registers that another needs. */
u32 op_user_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot);
u32 op_kernel_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot);
u32 op_timed_overflow(struct pt_regs *regs, unsigned int event, u32 overshoot);
/* The general path, for samples that the fast path declines. */
u32 op_general_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);

/*
 * Takes a sample, on the counter's CPU. @event indexes op_events, and @overshoot is how
 * far the counter ran past its overflow. Returns the number of events until the next
 * overflow, 1 to OP_MAX_PERIOD.
 */
static __always_inline u32 op_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	if (unlikely(!regs || overshoot > U32_MAX))
		return op_general_overflow(regs, event, overshoot);
	if (unlikely(op_active.timeline))
		return op_timed_overflow(regs, event, overshoot);
	if (user_mode(regs))
		return op_user_overflow(regs, event, overshoot);
	return op_kernel_overflow(regs, event, overshoot);
}

/* For a source that gives no overshoot: how many events the last period really had. */
void op_note_period_length(unsigned int event, u64 length);

#endif
