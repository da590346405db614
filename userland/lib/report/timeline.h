/* SPDX-License-Identifier: GPL-2.0 */
/* opreport --timeline and --marks. Load the profile with options.needs_timeline set. */
#ifndef OP_REPORT_TIMELINE_H
#define OP_REPORT_TIMELINE_H

#include "profile/profile.h"

#define OP_DEFAULT_SLICES 20
#define OP_MAX_SLICES 10000

void op_print_timeline(const struct op_profile *profile, size_t nr_slices, FILE *out);
void op_print_marks(const struct op_profile *profile, FILE *out);

#endif
