/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_TRANSFER_H
#define OPROFILED_TRANSFER_H

#include "session/session.h"

/*
 * Adds the stacks of @from to @to, with just the images and symbols that they use.
 * Unless @filter is empty, a stack's leaf or program must be among the paths that it
 * lists. Returns the sum of the counts left out.
 */
uint64_t transfer_stacks(struct op_session *to, struct op_session *from, const char *filter);

#endif
