/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the timeline on disk: all of it beside the session, or its latest seconds as snapshots. */
#ifndef OPROFILED_TIMELINE_FILES_H
#define OPROFILED_TIMELINE_FILES_H

#include "tally.h"

/* Starts zeroed. */
struct timeline_files {
	/* The bytes of snapshots since the session began. */
	uint64_t snapshot_bytes;
	/* A save has left a session on disk; and any timeline beside it is this run's. */
	bool has_saved;
	bool owns_timeline;
	/* The snapshot to take at the end of this pass, unless its name is empty. */
	char wanted[OP_MAX_SNAPSHOT_NAME + 1];
	uint64_t wanted_ns;
};

/*
 * As save_tally(), and adds to the session's timeline unless only the latest seconds are kept.
 * The timeline of an earlier run, which may be of another boot, is put aside first.
 */
int save_with_timeline(struct timeline_files *files, struct tally *tally, struct op_error *error);
/* If the session on disk has been reset or put aside, the next gets a date and limits of its own. */
void notice_new_session(struct timeline_files *files, struct tally *tally);
/* Whether the timeline is taking so much memory that a save should be asked for. */
bool timeline_wants_save(const struct tally *tally);

void want_snapshot(struct timeline_files *files, const struct op_mark_record *record);
/* At the end of a pass, with all its samples in the tally: takes any snapshot, and drops what is old. */
void keep_latest_seconds(struct timeline_files *files, struct tally *tally);

#endif
