/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of op_profile_load(). */
#ifndef OP_PROFILE_INTERNAL_H
#define OP_PROFILE_INTERNAL_H

#include "profile/profile.h"

/* sessions.c */
int op_load_sessions(struct op_profile *profile, const struct op_specification *specification,
		     struct op_error *error);

/* objects.c */
void op_make_objects(struct op_profile *profile);

/* audit.c. Gives each trace its time, and each event of cycles the mean period of its traces. */
void op_time_traces(struct op_profile *profile);

/* tasks.c */
bool op_is_idle_context(const struct op_session *session, const struct op_context *context);
bool op_allows_task(const struct op_profile *profile, const struct op_specification *specification,
		    const struct op_context *context);
/* Under options.by, lists each trace under its process or thread. */
void op_group_by_task(struct op_profile *profile);
/* Fails if names are asked of a session that has none. */
int op_check_task_names(const struct op_profile *profile,
			const struct op_specification *specification, struct op_error *error);

/* waits.c */
bool op_has_wall_time(const struct op_session *session);
/*
 * Makes each OP_STATE_LONG_SLEEP of @session dormant or asleep. It goes by @whole, the totals of
 * the recording as they were stored, which may be the same session. @timeline may be NULL.
 */
void op_judge_sleeps(struct op_session *session, struct op_timeline *timeline,
		     const struct op_session *whole);
/* Narrows @allowed, which has a flag for each context, by state. */
void op_select_states(struct op_profile *profile, const struct op_specification *specification,
		      bool *allowed);
/* How many of a waiting thread's innermost frames say nothing of why it waits. */
size_t op_count_scheduler_frames(const struct op_profile *profile, const struct op_stack *stack);

/* window.c. Replaces the session's stacks with those of its timeline, as far as they are selected. */
int op_load_window(struct op_profile *profile, const char *directory,
		   const struct op_specification *specification, struct op_error *error);

/* selection.c */
struct op_selector;
struct op_selector *op_selector_new(struct op_profile *profile,
				    const struct op_specification *specification);
bool op_selects(struct op_selector *selector, const struct op_stack *stack);
/* Also settles the profile's view, which follows what was selected. */
void op_selector_finish(struct op_selector *selector);
int op_explain_no_match(const struct op_profile *profile,
			const struct op_specification *specification, struct op_error *error);

/* resolve.c. Makes a trace of each stack that @selector selects. */
void op_make_traces(struct op_profile *profile, struct op_selector *selector);

/* groups.c. Each trace's group is the number of its context until this is called. */
int op_make_groups(struct op_profile *profile, struct op_error *error);

/* matching.c */
void op_choose_listed(struct op_profile *profile);

/* python.c */
/* Gives the functions that "python -X perf" announces their own names and files. */
void op_name_python(struct op_profile *profile);

/* python_fold.c. Takes the interpreter's frames out of each trace that has a Python frame. */
void op_fold_python(struct op_profile *profile, bool names_built_ins);

/* python_audit.c. After op_assess_quality(). */
void op_audit_python(struct op_profile *profile);

/* warnings.c. A warning that concerns every sample has this share. */
#define OP_WHOLE_PROFILE 100.0
void op_add_warning(struct op_profile *profile, double share, const char *text);
void op_flush_warnings(struct op_profile *profile);

/* cuts.c */
void op_assess_cuts(struct op_profile *profile);

/* quality.c */
void op_assess_quality(struct op_profile *profile);
/* Takes over @sentence, which exports then carry too. */
void op_add_quality_warning(struct op_profile *profile, double share, char *sentence);
/* Says how the profile was taken, then gives its warnings. */
void op_report_quality(struct op_profile *profile);

/* empty.c */
int op_explain_empty(const struct op_profile *profile, struct op_error *error);

static inline bool op_is_kernel_kind(enum op_image_kind kind)
{
	return kind == OP_IMAGE_KERNEL || kind == OP_IMAGE_MODULE;
}

#endif
