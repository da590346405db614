/* SPDX-License-Identifier: GPL-2.0 */
/* opreport --waits: wall time by thread, by the program's own line, and by what was waited for. */
#ifndef OP_REPORT_WAITS_H
#define OP_REPORT_WAITS_H

#include "profile/profile.h"

/* Load @profile by thread, with OP_DETAIL_STACKS and keeps_holders. Dies if it has no wall time. */
void op_print_waits(const struct op_profile *profile, FILE *out);

#endif
