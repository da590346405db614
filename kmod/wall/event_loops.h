/* SPDX-License-Identifier: GPL-2.0 */
/* Samples the suspended tasks of asyncio's event loops. For the worker, but for opening and closing. */
#ifndef OPROFILE_WALL_EVENT_LOOPS_H
#define OPROFILE_WALL_EVENT_LOOPS_H

#include "wall/ticks.h"

int op_event_loops_open(void);
void op_event_loops_close(void);

/* These two are series of looks: see op_done_looking(). The round stands for @periods. */
void op_sample_event_loops(const struct op_tick *tick, u32 periods);
/* Samples now the loops that were not yet due. */
void op_flush_event_loops(const struct op_tick *tick);

#endif
