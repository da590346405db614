/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording counts beside its samples, over some stretch of time. */
#ifndef OP_SESSION_COUNTS_H
#define OP_SESSION_COUNTS_H

#include "oprofilefs/stream.h"

#define OP_STAT_NAME_ENABLED_NS "enabled_ns"

/*
 * A session's statistics that are times: for which sampling was on; the CPU time of the daemon
 * and the unwinder; what the scheduler charged to the tasks and modes that were sampled; and by
 * how much that may be too high. Timelines store them in this order.
 */
#define OP_TIMES(X)                         \
	X(ENABLED, OP_STAT_NAME_ENABLED_NS) \
	X(DAEMON, "daemon_ns")              \
	X(CHARGED, "cpu_charged_ns")        \
	X(DOUBT, "cpu_doubt_ns")

#define OP_TIME_ENUM(id, name) OP_TIME_##id,
enum op_time {
	OP_TIMES(OP_TIME_ENUM) OP_NR_TIMES
};

extern const char *const op_stat_names[OP_NR_STATS];
extern const char *const op_time_names[OP_NR_TIMES];

struct op_counts {
	uint64_t stats[OP_NR_STATS];
	uint64_t times[OP_NR_TIMES];
};

/* A timeline is cut into these, so that a window of it has counts of its own. */
struct op_interval {
	/* CLOCK_MONOTONIC. */
	uint64_t from_ns;
	uint64_t to_ns;
	/* Unix seconds, at to_ns. */
	uint64_t date;
	struct op_counts counts;
};

struct op_session;

void op_session_add_counts(struct op_session *session, const struct op_counts *counts);

/*
 * For a session of a timeline's samples between two times: turns its intervals into statistics
 * and a date. An interval that lies partly outside counts in proportion.
 */
void op_session_count_intervals(struct op_session *session, uint64_t from_ns, uint64_t to_ns);

/* The periods in the stacks that the driver's statistics cover, which is all but wall time. */
uint64_t op_session_counted_weight(const struct op_session *session);

#endif
