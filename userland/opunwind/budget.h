/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps opunwind within its share of a board's memory. */
#ifndef OPUNWIND_BUDGET_H
#define OPUNWIND_BUDGET_H

#include "images.h"

/*
 * Closes files and forgets what it has worked out, if its own memory is over @limit bytes.
 * False if that is so every time, as the tables that are in use do not fit.
 */
bool keep_within_memory(struct images *images, size_t limit);

#endif
