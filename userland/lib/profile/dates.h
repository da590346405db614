/* SPDX-License-Identifier: GPL-2.0 */
/* Dates as people write them, in the local time zone unless they name another. */
#ifndef OP_DATES_H
#define OP_DATES_H

#include "base/base.h"

/* Gives Unix seconds. A day with no time means its start, or if @is_end its end. */
bool op_parse_date(const char *text, bool is_end, int64_t *date);

/* By strftime(), in local time. A new string, which is empty if @date is out of range. */
char *op_format_date(const char *format, int64_t date);

#endif
