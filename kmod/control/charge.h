/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPU time that the scheduler charges to the profiled tasks while sampling is on. It owes
 * nothing to the samples, so reports can check those against it. All of this may sleep.
 */
#ifndef OPROFILE_CONTROL_CHARGE_H
#define OPROFILE_CONTROL_CHARGE_H

#include <linux/types.h>

/* Only while there is no reader. */
void op_charge_reset(void);

/* Just after the counters start, and just before they stop, so all time charged is sampled. */
void op_charge_start(void);
void op_charge_stop(void);

/* Tells the reader of the totals. They may be a little old, unless @must_be_fresh. */
void op_post_charge(bool must_be_fresh);

/* The run time so far, which is up to date once sampling has stopped. */
u64 op_charged_ns(void);

#endif
