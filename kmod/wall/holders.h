/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the holder of each mutex that a thread waits for. For the worker. */
#ifndef OPROFILE_WALL_HOLDERS_H
#define OPROFILE_WALL_HOLDERS_H

#include "wall/futexes.h"
#include "wall/ticks.h"

/* @task waits for @lock in this round. It does not sleep. */
void op_note_waiter(const struct task_struct *task, const struct op_lock *lock);
/* Charges @periods to the holders of the locks that were noted. @before is the last round's tick. */
void op_sample_holders(const struct op_tick *before, const struct op_tick *tick, u32 periods);

/* Between rounds, when no lock is noted: writes the samples that are held. */
static inline void op_flush_holders(const struct op_tick *tick)
{
	op_sample_holders(tick, tick, 0);
}

#endif
