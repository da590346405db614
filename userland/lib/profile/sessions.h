/* SPDX-License-Identifier: GPL-2.0 */
/* Which session files a specification names. */
#ifndef OP_SESSIONS_H
#define OP_SESSIONS_H

#include "profile/options.h"

#define OP_ARCHIVE_MARK_FILE "format"
#define OP_ARCHIVE_VERSION 1

/* The directory that holds samples/, as a new string. */
char *op_session_dir(const struct op_options *options,
		     const struct op_specification *specification);

/* Adds each session once: its name as the specification spells it, and its directory. */
void op_list_sessions(struct op_words *names, struct op_words *directories, const char *session_dir,
		      const struct op_specification *specification);

#endif
