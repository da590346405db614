/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's samples, checked against what the kernel counted for itself in the same period. */
#ifndef OP_AUDIT_H
#define OP_AUDIT_H

#include "session/session.h"

/* Far above any real time, and so that a hostile session's figures fit their type. */
#define OP_MOST_NS 1e19

struct op_account {
	/* The kernel's figure; 0 if the recording has none, and then so are the rest. */
	uint64_t charged_ns;
	/* What the samples stand for. The kernel's figure may fall short of this. */
	uint64_t sampled_ns;
	/* Samples that were counted as lost or left out, and the profiler's own interrupts. */
	uint64_t explained_ns;
	/* The largest gap that chance, and the precision of the kernel's figure, could make. */
	uint64_t noise_ns;
	/* What the rest leave of the kernel's figure; 0 unless that is past noise. */
	uint64_t unaccounted_ns;
};

/* Of a whole session or window, whatever a report goes on to select from it. */
struct op_audit {
	/* Time on a CPU, apart from idle time. */
	struct op_account cpu;
	/* The lifetimes of the threads that wall time samples. */
	struct op_account wall;
};

struct op_audit op_audit_session(const struct op_session *session);

/* The periods that the driver or the daemon counted as lost. */
uint64_t op_count_lost(const struct op_session *session);

#endif
