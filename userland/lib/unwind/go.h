/* SPDX-License-Identifier: GPL-2.0 */
/* Frames of Go, whose runtime has a table of its own. */
#ifndef OP_GO_H
#define OP_GO_H

#include "unwind/code.h"

/* Fills in a zeroed @site. False if the code is not Go's. */
bool op_study_go(const struct op_point *point, struct op_site *site);

#endif
