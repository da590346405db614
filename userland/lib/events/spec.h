/* SPDX-License-Identifier: GPL-2.0 */
/* Event specifications: EVENT[:COUNT[:UNITMASK[:KERNEL[:USER[:EXTRA]]]]][:u|:k]. */
#ifndef OP_SPEC_H
#define OP_SPEC_H

#include "base/base.h"
#include "events/machine.h"
#include "oprofilefs/stream.h"

#define OP_MAX_SPEC 127
#define OP_MAX_COUNT 0x7fffffff
#define OP_DEFAULT_COUNT 100000

struct op_event_spec {
	/* NULL for a raw number that the tables lack. */
	const struct op_event_row *row;
	struct op_stream_event event;
	/* With every field and the tables' spelling. It parses to the same event. */
	char text[OP_MAX_SPEC + 1];
};

enum op_spec_form {
	OP_SPEC_SAMPLED,
	/* For an event that is only counted: there is no COUNT field. */
	OP_SPEC_COUNTED,
};

/* By any of its names, in any letter case. The error suggests a near name. */
const struct op_event_row *op_event_by_name(const struct op_machine *machine, const char *name,
					    struct op_error *error);

/* The software event that a specification begins with, or NULL. */
const struct op_event_row *op_software_event_named(const char *text);

/* "default" stands for cycles. Refuses an event that any core lacks. Returns 0 or -1. */
int op_parse_event_spec(const struct op_machine *machine, const char *text, enum op_spec_form form,
			struct op_event_spec *spec, struct op_error *error);

/* Events that are to be sampled together. */
int op_parse_events(const struct op_machine *machine, char *const texts[], size_t count,
		    struct op_event_spec specs[OP_MAX_EVENTS], struct op_error *error);

#endif
