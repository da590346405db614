/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The wall folder samples every chosen thread by elapsed time, whether it runs or waits, with
 * no hook in the scheduler.
 *
 * Once in each period, at a random moment, a timer samples the thread that it interrupts and
 * wakes a real-time kernel thread. That goes through all the others: a round. Its lock nests
 * inside the session's, and outside the kernel symbols'.
 */
#ifndef OPROFILE_WALL_SAMPLER_H
#define OPROFILE_WALL_SAMPLER_H

/* Under the session's lock. Both do nothing unless op_events has a row for wall time. */
int op_wall_start(void);
void op_wall_stop(void);

/* Queues the waits that have not ended, as far as they have got. */
void op_wall_flush(void);

#endif
