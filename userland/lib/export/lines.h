/* SPDX-License-Identifier: GPL-2.0 */
/* The cost of each source line, and the text around those lines. */
#ifndef OP_EXPORT_LINES_H
#define OP_EXPORT_LINES_H

#include "base/json_writer.h"
#include "export/model.h"

struct op_lines {
	/* The parent is a node, the subject a file, and the detail a line. */
	struct op_aggregate aggregate;
	struct op_families by_node;
	struct op_strings files;
};

/* Inlined code is a cost of its own line, and part of that of each line that called it. */
void op_aggregate_lines(struct op_lines *lines, struct op_model *model);
void op_lines_free(struct op_lines *lines);

/* The member "sources": for each file, the lines that lie near one with a cost. */
void op_write_excerpts(struct op_json *json, const struct op_model *model,
		       const struct op_lines *lines);

#endif
