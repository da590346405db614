/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU time that the daemon and its unwinder spend on samples. Saves are left out. */
#ifndef OPROFILED_OWN_COST_H
#define OPROFILED_OWN_COST_H

#include <stdbool.h>
#include <sys/types.h>

#include "oprofilefs/stream.h"

/* Zeroed, it has counted nothing. */
struct own_cost {
	/* Each process's clock, as it was last read. */
	uint64_t daemon_clock;
	uint64_t unwinder_clock;
	/* Since the driver was last told; and its counts then. */
	uint64_t untold_ns;
	uint64_t samples;
	uint64_t enabled_ns;
};

/* What was spent since the last call. @unwinder is 0 if there is none. */
uint64_t own_cost_take(struct own_cost *cost, pid_t unwinder);
/* Leaves out what the daemon has spent since then, and gives that. */
uint64_t own_cost_skip(struct own_cost *cost);
/* True, with the cost of one sample, each time that enough has passed to judge by. */
bool own_cost_of_sample(struct own_cost *cost, const struct op_stats_record *counts, uint64_t *ns);

#endif
