// SPDX-License-Identifier: GPL-2.0
/* Lets opreport link until the call-graph, export and checker code is in the tree. */
#include <string.h>

#include "callgraph/callgraph.h"
#include "export/export.h"
#include "unwind/check.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK const char *const op_export_names[] = { NULL };

WEAK void op_export(const struct op_profile *profile, enum op_export_format format, FILE *out)
{
	op_die("this build has no exports");
}

WEAK void op_print_graph(const struct op_profile *profile, const struct op_graph_options *options,
			 FILE *out)
{
	op_die("this build has no call graphs");
}

WEAK void op_name_python(struct op_profile *profile)
{
}

WEAK void op_fold_python(struct op_profile *profile)
{
	op_die("this build has no call graphs");
}

WEAK struct op_checker *op_checker_new(const struct op_session *session, op_binary_fn *binary_of,
				       void *owner)
{
	op_die("this build has no call graphs");
}

WEAK void op_checker_free(struct op_checker *checker)
{
}

WEAK void op_check_stack(struct op_checker *checker, const struct op_stack *stored,
			 union op_stack_buffer *checked)
{
}
