/* SPDX-License-Identifier: GPL-2.0 */
/* The worker's tasks. */
#ifndef OPROFILE_WALL_ROUNDS_H
#define OPROFILE_WALL_ROUNDS_H

#include <linux/types.h>

/* Whether there has been a tick since the last round. */
bool op_round_is_due(void);
/* Charges the periods up to the latest tick to every chosen thread that did not spend them running. */
void op_do_round(void);
/* Writes every wait as far as it has got. If sampling has @stopped, no other will be seen. */
void op_flush_waits(bool stopped);
/* As the worker ends. */
void op_forget_threads(void);

#endif
