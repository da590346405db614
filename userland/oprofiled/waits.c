// SPDX-License-Identifier: GPL-2.0
#include "setup.h"
#include "waits.h"

bool has_objects(const struct op_sample_record *sample)
{
	return op_find_attachment(sample, OP_ATTACHMENT_WAIT) ||
	       op_find_attachment(sample, OP_ATTACHMENT_HELD_LOCK);
}

/* A save sorts the common objects from the rare. Until then, new ones can only be turned away. */
static struct op_wait_object add_object(struct tally *tally, const struct op_wait_attachment *wait)
{
	struct op_session *session = &tally->session;

	if (session->wait_texts.count >= 2 * OP_MAX_WAIT_TEXTS &&
	    op_strings_find(&session->wait_texts, wait->text) == OP_NOT_FOUND)
		return op_session_add_wait_kind(session, wait->text);
	return (struct op_wait_object){ op_session_add_wait_text(session, wait->text),
					wait->cookie ? tally_image_of(tally, wait->cookie) + 1 :
						       0 };
}

uint32_t add_objects(struct tally *tally, const struct op_sample_record *sample, uint32_t number)
{
	struct op_context context = tally->session.contexts[number];

	for (size_t role = 0; role < OP_NR_OBJECT_ROLES; role++) {
		const void *wait = op_find_attachment(sample, OP_ATTACHMENT_WAIT + role);

		if (wait)
			context.objects[role] = add_object(tally, wait);
	}
	if (context.objects[OP_HELD].text)
		context.event =
			add_derived_event(&tally->session, context.event, OP_UNIT_HOLD_TIME);
	return op_session_add_context(&tally->session, &context);
}
