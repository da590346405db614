/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --rotate. At the end of each period the daemon asks for a dump, whose samples and counts agree
 * exactly, and closes them as a file of the spool. A dump within a period goes to the session
 * "current" as usual, and that joins the period's file.
 */
#ifndef OPROFILED_ROTATION_H
#define OPROFILED_ROTATION_H

#include "timeline_files.h"

/* Times are by CLOCK_BOOTTIME, which nobody can set. */
struct rotation {
	/* When sampling began for what is in the tally, or 0 if it has not; and for the whole file. */
	int64_t unsaved_since_ms;
	int64_t began_ms;
	/* The date at which that clock was 0. */
	int64_t booted_ms;
	/* The date in periods. So files end on the hour, and each belongs to one hour of a report. */
	int64_t period;
	bool is_due;
	/* Numbers in the spool, or 0: this daemon's first; and the last that had its dates put right. */
	uint32_t first_own;
	uint32_t redated;
};

/* Closes what an earlier daemon left open. Fails if the spool cannot be used. */
int rotation_start(struct rotation *rotation, struct tally *tally, struct op_error *error);

/* Follows the clock, and may set is_due. Returns the milliseconds until it should be called again. */
int rotation_step(struct rotation *rotation, const struct tally *tally);

/* As save_with_timeline(). It closes the file if that is due, or sampling has stopped. */
int rotation_save(struct rotation *rotation, struct timeline_files *files, struct tally *tally,
		  struct op_error *error);

#endif
