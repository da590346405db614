/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a session smaller by giving up detail, the rarest first. Totals do not change. */
#ifndef OP_SESSION_SHRINK_H
#define OP_SESSION_SHRINK_H

#include "session/packed.h"
#include "session/session.h"

/* Stands for the images that were given up. Stored sessions hold this name. */
#define OP_SHRUNK_IMAGE_NAME "folded at the size limit"

/* How far shrinking has gone. It starts zeroed. */
struct op_shrink {
	enum {
		OP_SHRINK_CALLERS,
		OP_SHRINK_ADDRESS,
		OP_SHRINK_PROGRAM,
		OP_SHRINK_DONE
	} stage;
	uint64_t up_to_count;
};

/* The memory that a session's contexts and unpacked stacks take. */
static inline size_t op_session_table_bytes(const struct op_session *session)
{
	return op_unpacked_bytes(&session->stacks) +
	       session->nr_contexts * (sizeof(*session->contexts) + sizeof(*session->paces)) +
	       session->context_index.size * sizeof(uint32_t);
}

void op_session_drop_tables(struct op_session *session);

/*
 * Takes the names from the objects that were waited for least, until half of OP_MAX_WAIT_TEXTS
 * have one. The session is then fit only to be merged into another, which joins equal contexts.
 */
void op_session_drop_rare_objects(struct op_session *session);

/*
 * Takes one more step, which renumbers contexts. False if nothing is left to give up. A stack is
 * judged by its count, so all of them must be packed, or none.
 */
bool op_session_shrink(struct op_session *session, struct op_shrink *shrink, uint32_t shrunk_image);

#endif
