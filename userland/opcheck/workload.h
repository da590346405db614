/* SPDX-License-Identifier: GPL-2.0 */
/* The program that opcheck profiles. It times itself, so the truth owes nothing to the profiler. */
#ifndef OPCHECK_WORKLOAD_H
#define OPCHECK_WORKLOAD_H

#include <stdint.h>

/* The leaves do about 60, 30 and 10% of the work. Each is called by the rest, in this order. */
enum function {
	SIXTY,
	THIRTY,
	TEN,
	INNER,
	MIDDLE,
	OUTER,
	NR_FUNCTIONS
};
#define NR_LEAVES INNER

struct truth {
	uint64_t leaf_cpu_ns[NR_LEAVES];
	/* The work that was done, and the time that it took by the clock. */
	uint64_t turns;
	uint64_t working_ns;
	/* The process's CPU time in all. */
	uint64_t cpu_ns;
	uint64_t asleep_ns;
};

/* Naps now and then, as a CPU's counters must survive its idle states. */
void run_workload(uint64_t length_ns, struct truth *truth);

/* The function at an offset in this program's file, or NR_FUNCTIONS. */
enum function function_at(uint64_t offset);

#endif
