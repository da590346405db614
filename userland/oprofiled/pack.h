/* SPDX-License-Identifier: GPL-2.0 */
/* One-file profiles. Each function returns 0, or -1 with the cause in @error. */
#ifndef OPROFILED_PACK_H
#define OPROFILED_PACK_H

#include "session/session.h"

/* Fails if pack_sessions() would refuse @path. */
int check_output(const char *path, struct op_error *error);
/* Writes a compressed tar of the session @only, or if that is NULL of them all. "-" is stdout. */
int pack_sessions(const char *path, const char *session_dir, const char *only,
		  struct op_error *error);
/* The same for one session's bytes, as "current". */
int pack_bytes(int fd, const uint8_t *bytes, size_t size, struct op_error *error);
/* Reads back the session that pack_bytes() wrote. Free @session whatever the result. */
int unpack_session(int fd, struct op_session *session, size_t table_limit, struct op_error *error);

#endif
