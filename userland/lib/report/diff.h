/* SPDX-License-Identifier: GPL-2.0 */
/* opreport --diff, as a table. */
#ifndef OP_REPORT_DIFF_H
#define OP_REPORT_DIFF_H

#include "profile/comparison.h"

void op_print_changes(FILE *out, const struct op_comparison *comparison,
		      const struct op_changes *changes);

#endif
