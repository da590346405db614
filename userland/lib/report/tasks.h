/* SPDX-License-Identifier: GPL-2.0 */
/* opreport --by: the time of each process or thread, and for wall time where it was spent. */
#ifndef OP_REPORT_TASKS_H
#define OP_REPORT_TASKS_H

#include "profile/aggregate.h"
#include "profile/waits.h"

/* Load @profile with options.by, and with OP_DETAIL_STACKS for wall time. */
void op_print_tasks(const struct op_profile *profile, FILE *out);
/* The table of one of @events. Unless @described is NULL, waits are shown by line and object. */
void op_print_event_tasks(const struct op_columns *events, size_t column,
			  const struct op_waits *described, bool is_first, FILE *out);

#endif
