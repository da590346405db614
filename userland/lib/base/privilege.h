/* SPDX-License-Identifier: GPL-2.0 */
/* For a process of root's that is about to parse other users' files. */
#ifndef OP_PRIVILEGE_H
#define OP_PRIVILEGE_H

#include <stdbool.h>

/*
 * Becomes, for good, a user who owns nothing; with @may_read, one who can still read any file.
 * Does nothing unless we are root. Returns 0, or -1 with errno set.
 */
int op_drop_privilege(bool may_read);

#endif
