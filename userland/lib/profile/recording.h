/* SPDX-License-Identifier: GPL-2.0 */
/* The first step, loading: from files to the stacks that were recorded. No binary is read. */
#ifndef OP_RECORDING_H
#define OP_RECORDING_H

#include "profile/audit.h"
#include "profile/labels.h"
#include "profile/options.h"
#include "profile/parts.h"
#include "timeline/timeline.h"

#define OP_LOCAL_SESSION_DIR "oprofile_data"
#define OP_CURRENT_FILE "samples/current/" OP_SESSION_FILE
#define OP_ARCHIVE_MARK_FILE "format"
#define OP_ARCHIVE_VERSION 1

struct op_recording {
	/* The sessions or files that the specification names, merged; or a window of one. */
	struct op_session session;
	struct op_parts parts;
	struct op_audit audit;
	/* Sentences on what could not be read, or was left out. */
	struct op_words damage;
	/* Empty unless a window or options.needs_timeline asks for it. Then the window's part alone. */
	struct op_timeline timeline;
	uint64_t from_ns;
	uint64_t to_ns;
	/* The directory that holds samples/, and that of the first session in it. */
	char *session_dir;
	char *first_session;
	/* It is an archive, so it also holds the files that were profiled. */
	bool is_archive;
	/* That one; or, among many profiles, those that bring their files. */
	struct op_words archives;
};

/* Free @recording whatever the result. */
int op_load_recording(struct op_recording *recording, const struct op_options *options,
		      const struct op_specification *specification, struct op_error *error);
void op_recording_free(struct op_recording *recording);
/* The part of loading that is in window.c: replaces the totals with a window of the timeline. */
int op_load_window(struct op_recording *recording, const struct op_specification *specification,
		   struct op_error *error);

/* The parts that are in collection.c. Whether to look for many profiles under @directory. */
bool op_may_be_tree(const char *directory, const struct op_options *options,
		    const struct op_filter *filter);
/* Adds the files that @paths name or hold. @nr_found counts those that are not chosen too. */
int op_load_collection(struct op_recording *recording, const struct op_words *paths,
		       const struct op_options *options, struct op_filter *filter, size_t *nr_found,
		       struct op_error *error);

/* NULL if it is none. */
static inline const char *op_archive_dir(const struct op_recording *recording)
{
	return recording->is_archive ? recording->session_dir : NULL;
}

static inline bool op_is_in_window(const struct op_recording *recording, uint64_t ns)
{
	return ns >= recording->from_ns && ns <= recording->to_ns;
}

/* The length of the window, or else the time for which sampling was on. */
static inline uint64_t op_elapsed_ns(const struct op_recording *recording)
{
	if (recording->timeline.nr_moments)
		return recording->to_ns - recording->from_ns;
	return op_session_stat(&recording->session, OP_STAT_NAME_ENABLED_NS);
}

/* The same for one of its parts. */
static inline uint64_t op_part_ns(const struct op_recording *recording, size_t part)
{
	return recording->parts.count == 1 ? op_elapsed_ns(recording) :
					     recording->parts.items[part].ns;
}

/* The directory that holds samples/, as a new string. */
char *op_session_dir(const struct op_options *options,
		     const struct op_specification *specification);

/* Adds each session once: its name as the specification spells it, and its directory. */
void op_list_sessions(struct op_words *names, struct op_words *directories, const char *session_dir,
		      const struct op_specification *specification);

/* Whether opcontrol's session is newer than the one in @session_dir. */
bool op_hides_newer_session(const char *session_dir);

#endif
