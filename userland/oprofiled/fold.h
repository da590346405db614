/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a session smaller by giving up detail, the rarest first. Totals do not change. */
#ifndef OPROFILED_FOLD_H
#define OPROFILED_FOLD_H

#include "session/session.h"

#define FOLDED_IMAGE_NAME "folded at the size limit"

/* How far folding has gone. It starts zeroed. */
struct fold {
	enum {
		FOLD_CALLERS,
		FOLD_ADDRESS,
		FOLD_PROGRAM,
		FOLDED_FLAT
	} stage;
	uint64_t up_to_count;
};

/* The memory that a session's stacks and contexts take. */
size_t table_bytes(const struct op_session *session);
void drop_tables(struct op_session *session);

/* Takes one more step, which renumbers contexts. False if nothing is left to give up. */
bool fold_further(struct op_session *session, struct fold *fold, uint32_t folded_image);

#endif
