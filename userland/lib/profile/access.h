/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Debug information can name any file, and archives and pages get passed on. So a
 * file is copied into one only if whoever wrote that information could have read it.
 */
#ifndef OP_ACCESS_H
#define OP_ACCESS_H

#include <sys/stat.h>

#include "profile/profile.h"

/* @status is that of the open file, so that a later change to @path cannot mislead. */
int op_check_may_copy(const struct op_profile *profile, uint32_t image, const char *path,
		      const struct stat *status, struct op_error *error);

#endif
