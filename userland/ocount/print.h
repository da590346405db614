/* SPDX-License-Identifier: GPL-2.0 */
/* A result as a table, as brief lines or as JSON. */
#ifndef OCOUNT_PRINT_H
#define OCOUNT_PRINT_H

#include "result.h"

void print_result(FILE *out, const struct result *result, const struct event_list *events,
		  const struct count_options *options);

/* Warns of whatever makes the counts less than exact. */
void warn_of_result(const struct result *result, const struct event_list *events, bool metrics);

#endif
