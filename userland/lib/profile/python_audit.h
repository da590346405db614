/* SPDX-License-Identifier: GPL-2.0 */
/* How many of an interpreter's samples have Python's frames, and why the others have none. */
#ifndef OP_PYTHON_AUDIT_H
#define OP_PYTHON_AUDIT_H

#include "oprofilefs/python.h"

/* The driver's causes, then those that only the images show. */
enum {
	OP_GAP_NOT_YET_FOUND = OP_NR_PYTHON_GAPS,
	OP_GAP_UNSUPPORTED,
	OP_NR_GAP_CAUSES
};

struct op_gap_cause {
	/* For JSON. */
	const char *name;
	/* It completes "have no Python frames, because". */
	const char *reason;
	/* The percentage from which it is worth a warning; 0 for never. */
	double least;
};

extern const struct op_gap_cause op_gap_causes[OP_NR_GAP_CAUSES];

/* Of the selected samples. All is 0 if the recording did not look for Python. */
struct op_python_audit {
	uint64_t total;
	/* Those under OP_GAP_NONE have frames. */
	uint64_t samples[OP_NR_GAP_CAUSES];
};

#endif
