/* SPDX-License-Identifier: GPL-2.0 */
/* The cost of each source line. */
#ifndef OP_EXPORT_LINES_H
#define OP_EXPORT_LINES_H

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

/* The line of one link of @location's chain of inlined functions. */
struct op_line op_link_line(struct op_model *model, uint32_t location, size_t link);

#endif
