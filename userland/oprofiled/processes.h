/* SPDX-License-Identifier: GPL-2.0 */
/* Other processes, as /proc shows them. Times are in clock ticks. */
#ifndef OPROFILED_PROCESSES_H
#define OPROFILED_PROCESSES_H

#include "base/base.h"

struct process {
	int pid;
	int parent;
	bool has_ended;
	uint64_t born;
	/* With that of the children that it has waited for. */
	uint64_t cpu_time;
	char name[64];
};

bool read_process(int pid, struct process *process);
bool lives(int pid, uint64_t born);
/* Whether it ended within @seconds. */
bool await_exit(int pid, int seconds);

/* The one process that a pid, a thread's id or a name stands for; never @caller. Or else dies. */
struct process find_process(const char *word, int caller);
/* The CPU time of a process and its descendants. Returns how many they are. */
size_t family_time(int pid, uint64_t *cpu_time);

#endif
