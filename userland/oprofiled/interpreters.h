/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks into the files that the driver names, and describes each interpreter to it. Children do
 * the looking, while the daemon reads on: any filesystem can be slow, or stop answering.
 */
#ifndef OPROFILED_INTERPRETERS_H
#define OPROFILED_INTERPRETERS_H

#include <poll.h>

#include "tally.h"

#define MAX_SEARCHES 4

struct search {
	/* 0 while the slot is free. */
	pid_t child;
	int answer;
	struct op_image_record *image;
	/* A dump has waited for it once, and no other will. */
	bool is_overdue;
};

/* Starts zeroed, but for its first two members. */
struct interpreters {
	/* The driver's. */
	int buffer;
	/* What is found is stored on its images. */
	struct tally *tally;
	struct search searches[MAX_SEARCHES];
	struct op_image_record **waiting;
	size_t nr_waiting;
};

void interpreters_consider(struct interpreters *interpreters, const struct op_image_record *image);

/* Fills in MAX_SEARCHES entries for poll(). Give them to interpreters_take_answers() after. */
void interpreters_list_fds(const struct interpreters *interpreters, struct pollfd *fds);
void interpreters_take_answers(struct interpreters *interpreters, const struct pollfd *fds);

/* Before sampling starts, or a save: waits a little for the searches under way. */
void interpreters_settle(struct interpreters *interpreters);

#endif
