/* SPDX-License-Identifier: GPL-2.0 */
/* opreport --by=hour, --by=label:KEY and the like, as a table. */
#ifndef OP_REPORT_PERIODS_H
#define OP_REPORT_PERIODS_H

#include "profile/profile.h"

/* By options.period and options.label. */
void op_print_periods(const struct op_profile *profile, FILE *out);

#endif
