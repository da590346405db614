/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sample folder turns one counter overflow into one record, and this is its entry.
 *
 * Everything in the folder runs in the overflow handler, which may be an NMI and does not
 * nest. It never waits, allocates or logs. It writes this CPU's data, and beyond that only
 * an address space's lock and the reference counts of the files that it wants named.
 */
#ifndef OPROFILE_SAMPLE_OVERFLOW_H
#define OPROFILE_SAMPLE_OVERFLOW_H

#include <linux/ptrace.h>

#include "state/config.h"

/* Apart, so that reading the clock costs the untimed path no saving of registers. */
u32 op_timed_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);
u32 op_untimed_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot);

/*
 * Takes a sample, on the counter's CPU. @event indexes op_events, and @overshoot is how
 * far the counter ran past its overflow. Returns the number of events until the next
 * overflow, 1 to OP_MAX_PERIOD.
 */
static __always_inline u32 op_overflow(struct pt_regs *regs, unsigned int event, u64 overshoot)
{
	if (unlikely(op_active.timeline))
		return op_timed_overflow(regs, event, overshoot);
	return op_untimed_overflow(regs, event, overshoot);
}

/* For a source that gives no overshoot: how many events the last period really had. */
void op_note_period_length(unsigned int event, u64 length);

#endif
