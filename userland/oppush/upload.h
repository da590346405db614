/* SPDX-License-Identifier: GPL-2.0 */
/* One profile, as the requests that carry it. */
#ifndef OPPUSH_UPLOAD_H
#define OPPUSH_UPLOAD_H

#include "profile/profile.h"
#include "server.h"

/*
 * Stops at the first request that is not accepted, and gives @reason as server_push() does.
 * @identity is op_identify_session()'s. @labels are lines that override the profile's own.
 */
enum outcome upload(struct server *server, const struct op_profile *profile, uint64_t identity,
		    const char *labels, char **reason);

#endif
