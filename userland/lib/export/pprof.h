/* SPDX-License-Identifier: GPL-2.0 */
/* A profile in pieces of pprof's format, for a server that takes one kind of cost at a time. */
#ifndef OP_PPROF_H
#define OP_PPROF_H

#include "export/model.h"

struct op_pprof_piece {
	/* The sample type, such as "cpu"; and by column, whether its traces are of that type. */
	const char *type;
	const bool *columns;
	uint64_t time_ns;
	/* A piece ends with the sample that reaches either. The bytes are before compression. */
	size_t most_samples;
	size_t most_bytes;
	/* Where to begin. It is left at the next trace that remains, or at their number. */
	size_t next_trace;
};

/*
 * A server makes a series of each set of a sample's labels. So here the process is the outermost
 * frame, and the one label is a wall sample's state.
 */
void op_write_pprof_piece(struct op_model *model, struct op_pprof_piece *piece, FILE *out);

#endif
