/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples that have come since the last save. Its images are numbered by cookie,
 * as they first appear, so a name may arrive after the samples that need it.
 */
#ifndef OPROFILED_TALLY_H
#define OPROFILED_TALLY_H

#include "budget.h"
#include "ledger.h"
#include "seen.h"
#include "session/session.h"
#include "tasks.h"
#include "timeline/writer.h"
#include "codes.h"
#include "driver/stream.h"

#define RECENT_COOKIES 64

struct tally {
	const struct options *options;
	struct op_session session;
	struct seen seen;
	/* One for each of the session's images. */
	uint64_t *cookies;
	struct op_index cookie_index;
	struct recent_cookie {
		uint64_t cookie;
		uint32_t image;
	} recent[RECENT_COOKIES];
	struct tasks tasks;
	struct codes codes;
	/* The sample that last needed a context, and its number, or OP_NOT_FOUND. */
	struct {
		uint64_t application;
		uint32_t tgid;
		uint32_t tid;
		uint32_t cpu;
		uint8_t event;
		uint8_t state;
		uint8_t thinning;
		uint32_t number;
	} last_context;
	uint32_t event_of[OP_MAX_EVENTS];
	/* By CPU, the text of its contexts' "counters"; and whether those differ. */
	struct op_words counters;
	bool has_mixed_cores;
	size_t symbol_bytes;

	/* The samples that tally_read() leaves to its caller: those with a stack copy, */
	bool leaves_copies;
	/* and, unless this is 0, the one that it counts down to. */
	unsigned int until_check;
	/* The first image that has been explained since the caller last raised this. */
	size_t first_new_image;

	/* It is kept from the first sample that has a time. */
	bool is_timed;
	struct op_timeline_writer timeline;
	/* Adds what only this machine can tell of the session's code. NULL in a replay. */
	void (*add_local_facts)(struct op_session *session);

	/* What the last save wrote. */
	size_t saved_bytes;
	/* The periods in the stacks. */
	uint64_t weight;
	/* The counters' periods, since the start, that fell in processes that run Python. */
	uint64_t python_periods;
	struct ledger ledger;
};

void tally_init(struct tally *tally, const struct options *options);
void tally_free(struct tally *tally);
/*
 * Takes in records up to the next that is not a sample, and returns that one, or NULL. It
 * also returns the samples that it leaves to its caller, without counting them.
 */
const struct op_record *tally_read(struct tally *tally, struct op_stream_reader *reader);
void tally_add_sample(struct tally *tally, const struct op_sample_record *sample);
/* The number of the image for @cookie, which may have yet to be explained. */
uint32_t tally_image_of(struct tally *tally, uint64_t cookie);
/* Gives the image, or NULL if there is no room for it. Its first explanation stands. */
struct op_image *tally_explain_image(struct tally *tally, uint64_t cookie,
				     const struct op_image_facts *facts, const char *name);

/* The same for a file that holds CPython. */
struct op_image *tally_mark_python(struct tally *tally, const struct op_image_record *record);

/* Before its session is stored, in any form. */
void tally_complete_names(struct tally *tally);
/* Frees most of its memory, and loses nothing. */
void tally_pack(struct tally *tally);
bool tally_is_empty(const struct tally *tally);
/* After a save. */
void tally_clear(struct tally *tally);

/* Tasks and interpreted functions count as images here. */
bool tally_has_many_images(const struct tally *tally);
/* Only when it is clear. The driver must then be told to explain its cookies again. */
void tally_forget_old_images(struct tally *tally);

#endif
