/* SPDX-License-Identifier: GPL-2.0 */
/* Fetching programs and debug files by build ID, from the servers that the user names. */
#ifndef OP_DEBUGINFOD_H
#define OP_DEBUGINFOD_H

#include "symbols/binary.h"

/* Does nothing unless DEBUGINFOD_URLS is set. */
void op_use_debuginfod(struct op_search *search);

#endif
