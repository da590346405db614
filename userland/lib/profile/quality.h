/* SPDX-License-Identifier: GPL-2.0 */
/* How far a profile can be relied on: figures, and warnings in words. */
#ifndef OP_QUALITY_H
#define OP_QUALITY_H

#include "base/index.h"
#include "base/words.h"
#include "oprofilefs/python.h"

/* In percent: the share of a warning that concerns every sample. */
#define OP_WHOLE_PROFILE 100.0
/* What does not change any count is mentioned only from this share. */
#define OP_NOTICEABLE 1.0

enum op_topic {
	/* Losses, throttling, fallbacks and damage. */
	OP_ON_SAMPLES,
	/* Missing, mismatched and unreadable files. */
	OP_ON_FILES,
	/* Cut stacks and the like, which exports give as data and not as sentences. */
	OP_ON_STACKS,
};

struct op_warning {
	char *text;
	uint64_t hash;
	enum op_topic topic;
	/* The percentage of the samples that it concerns. */
	double share;
};

/* Why an interpreter's sample has no Python frames: the driver's causes, and then ours. */
enum {
	OP_GAP_NOT_YET_FOUND = OP_NR_PYTHON_GAPS,
	OP_GAP_UNSUPPORTED,
	OP_NR_GAP_CAUSES
};

struct op_gap_cause {
	/* For JSON. */
	const char *name;
	/* It completes "have no Python frames, because". */
	const char *reason;
	/* The percentage from which it is worth a warning; 0 for never. */
	double least;
};

extern const struct op_gap_cause op_gap_causes[OP_NR_GAP_CAUSES];

/* Of the selected samples. All is 0 if the recording did not look for Python. */
struct op_python_audit {
	uint64_t total;
	/* Those under OP_GAP_NONE have frames. */
	uint64_t samples[OP_NR_GAP_CAUSES];
};

struct op_quality {
	/* As in op_event, for the first group. */
	const char *source;
	const char *interrupt;
	/* In periods, over the session or window. */
	uint64_t received;
	uint64_t lost;
	uint64_t throttled;
	/* The counters' selected samples, and what they count as: more, if the budget thinned them. */
	uint64_t taken;
	uint64_t taken_for;
	/* Of the selected samples, those that fell in no symbol. */
	uint64_t unnamed;
	struct op_python_audit python;
	/* In order of discovery. Whoever prints them keeps the count of those that are done. */
	struct op_warning *warnings;
	size_t nr_warnings;
	size_t nr_printed;
	struct op_index by_text;
	/* By image: the percentage of the samples to warn of, should its file prove faulty; or 0. */
	double *stakes;
};

/* Adds nothing if it repeats an earlier one. */
void op_add_warning(struct op_quality *quality, enum op_topic topic, double share,
		    const char *format, ...) OP_PRINTF(4, 5);
/* Adds the texts of those on @topic. */
void op_list_warnings(struct op_words *texts, const struct op_quality *quality,
		      enum op_topic topic);
void op_quality_free(struct op_quality *quality);

#endif
