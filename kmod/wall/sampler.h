/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The wall folder samples every chosen thread by elapsed time, whether it runs or waits, with
 * no hook in the scheduler.
 *
 * At each tick (ticks.h), every CPU samples the thread that is running on it. A kernel thread
 * (worker.h) then goes through all the others: a round (rounds.h). Nothing here waits for the
 * worker, except closing. Every call does nothing unless the events have a row for wall time.
 */
#ifndef OPROFILE_WALL_SAMPLER_H
#define OPROFILE_WALL_SAMPLER_H

#include "state/events.h"

/*
 * Under the session's lock. The first two need the rings, and no source attached. The CPUs are
 * switched on between start and stop.
 */
int op_wall_open(const struct op_event_table *events);
void op_wall_close(void);
void op_wall_start(void);
void op_wall_stop(void);
/* Under the CPU hotplug lock. */
void op_wall_switch_cpu(unsigned int cpu, bool on);

/* For the reader. Has the waits that have not ended put in the ring, and then a pass requested. */
void op_wall_request_flush(void);
bool op_wall_is_flushed(void);
void op_wall_end_pass(void);

#endif
