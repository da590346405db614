/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon's main loop: reads the stream, and saves at each dump. */
#ifndef OPROFILED_RECORDER_H
#define OPROFILED_RECORDER_H

#include <signal.h>
#include <time.h>

#include "cpu_budget.h"
#include "driver/stream.h"
#include "interpreters.h"
#include "own_cost.h"
#include "rotation.h"
#include "unwinder.h"

struct recorder {
	struct tally tally;
	struct op_stream_reader reader;
	int buffer;
	struct unwinder unwinder;
	struct interpreters interpreters;
	struct timeline_files timeline_files;
	struct rotation rotation;
	struct own_cost cost;
	struct cpu_budget budget;
	sigset_t waiting_mask;
	uint64_t answered_dump;
	/* On the monotonic clock; 0 while there is nothing to save. */
	time_t save_at;
	bool finishing;
	bool asked_for_room;
	/* The dump that ends a period has been asked for. */
	bool asked_to_rotate;
};

/* Reads up to the stream's first counts, so that failure is known before the daemon is ready. */
int recorder_start(struct recorder *recorder, const struct options *options, int buffer,
		   struct op_error *error);
/* Until SIGTERM or SIGINT. Returns the exit status. */
int recorder_run(struct recorder *recorder);

#endif
