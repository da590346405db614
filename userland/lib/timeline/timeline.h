/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A timeline keeps each sample's time, CPU and thread. It is a file of its own beside a session's
 * totals, and holds its own stacks. This folder writes (writer.h) and reads it, on libc alone.
 */
#ifndef OP_TIMELINE_H
#define OP_TIMELINE_H

#include "session/session.h"
#include "timeline/format.h"

#define OP_MAX_MOMENTS (1 << 25)
#define OP_MAX_MARKS (1 << 22)

/* One sample. */
struct op_moment {
	/* CLOCK_MONOTONIC. For wall time, the end of the periods that it stands for. */
	uint64_t ns;
	/* Its stack's first word in the session. */
	uint32_t stack;
	uint32_t weight;
	uint32_t tgid;
	uint32_t tid;
	uint32_t cpu;
	/* What op_clip_moment() added to its length, in rounding to whole periods. */
	int32_t rounding_ns;
};

struct op_mark {
	uint64_t ns;
	/* Untrusted. */
	char *text;
};

/* The lists are in order of time. A zeroed one is empty. */
struct op_timeline {
	struct op_moment *moments;
	size_t nr_moments;
	struct op_mark *marks;
	size_t nr_marks;
	/* A copy of the session's, which a window turns into statistics. */
	struct op_interval *intervals;
	size_t nr_intervals;
	/* Set before decoding: samples outside these times are not listed. 0 is no end. */
	uint64_t keep_from_ns;
	uint64_t keep_to_ns;
	/* Of the whole file: its extent, and the sum of its samples' weights. */
	uint64_t first_ns;
	uint64_t last_ns;
	uint64_t total;
	/* The file says to ignore what came before this time, as a snapshot's does. */
	uint64_t since_ns;
};

/*
 * Initialises @session, and fills it with the stacks of the file's samples, even if it fails
 * by returning -1. session->damage is set if a part was unreadable. @timeline may be NULL.
 */
int op_timeline_decode(struct op_timeline *timeline, struct op_session *session,
		       const uint8_t *bytes, size_t size, struct op_error *error);
void op_timeline_free(struct op_timeline *timeline);

/* Cuts @moment down to its part between two times. False if nothing is left. */
bool op_clip_moment(struct op_moment *moment, const struct op_event *event, uint64_t from_ns,
		    uint64_t to_ns);

static inline const struct op_event *op_moment_event(const struct op_session *session,
						     const struct op_moment *moment)
{
	return &session->events
			[session->contexts[op_stack_at(&session->stacks, moment->stack)->context]
				 .event];
}

/* When the time that it stands for began. A sample of anything but wall time is an instant. */
static inline uint64_t op_moment_start(const struct op_moment *moment, const struct op_event *event)
{
	uint64_t length;

	if (!op_is_elapsed_time(event))
		return moment->ns;
	if (__builtin_mul_overflow(event->period_ns, moment->weight, &length) ||
	    length > moment->ns)
		return 0;
	return moment->ns - length;
}

#endif
