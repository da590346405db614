/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of each source line and file. */
#ifndef OPANNOTATE_LINES_H
#define OPANNOTATE_LINES_H

#include "opannotate.h"
#include "profile/aggregate.h"
#include "profile/inlines.h"

/* A line's samples, or a function's total on its first line. */
struct mark {
	uint32_t file;
	unsigned int number;
	/* OP_NOT_FOUND for a line. */
	uint32_t function;
	const uint64_t *counts;
	/* NULL for a function. */
	const uint64_t *inclusive;
};

struct file {
	const char *name;
	struct op_binary *binary;
	bool shows_inclusive;
	/* In order of line. */
	const struct mark *marks;
	size_t nr_marks;
	const uint64_t *counts;
	/* What files are ranked by: those counts, or where calls are shown the inclusive ones. */
	const uint64_t *weight;
};

struct sources {
	const struct op_profile *profile;
	/* With --inclusive; and for wall time, where what matters is the line that made the call. */
	bool shows_calls;
	struct op_inlines inlines;
	/* By location, when inlined functions are not needed. */
	struct op_line *line_at;
	/* Files, their names and their sums are numbered alike. A line's subject is its file. */
	struct file *files;
	size_t nr_files;
	struct op_strings names;
	struct op_columns columns;
	struct op_aggregate file_sums;
	struct op_aggregate line_sums;
	/* For a file that has only the first line of a function. */
	uint64_t *no_counts;
	struct mark *marks;
	size_t nr_marks;
	uint64_t listed;
	uint64_t without_line;
	size_t nr_missing;
};

/* The files end up ranked, the costliest first. @sources must not be moved. */
void collect_sources(struct sources *sources, const struct annotation *annotation);
void free_sources(struct sources *sources);

#endif
