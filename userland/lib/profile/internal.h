/* SPDX-License-Identifier: GPL-2.0 */
/* The later steps of op_profile_make(): see pipeline.c. */
#ifndef OP_PROFILE_INTERNAL_H
#define OP_PROFILE_INTERNAL_H

#include "profile/profile.h"

/* resolve.c. A profile with a trace for each selected stack. It takes over the first three. */
struct op_profile op_resolve(struct op_recording *recording, struct op_images *images,
			     struct op_selection *selection, const struct op_options *options,
			     enum op_detail detail);
/* groups.c. The last part of resolving: puts each trace in a group. */
void op_make_groups(struct op_profile *profile);

/* Transformations, each from a whole profile to a whole profile. */
/* groups.c. Lists each trace under its process or thread, in place of its program. */
void op_list_by_task(struct op_profile *profile, enum op_grouping by);
/* many.c. Makes one function of those that have one name in several builds. */
void op_join_builds(struct op_profile *profile);
/* many.c. Divides each trace among the values of a label, and lists it under those. */
void op_list_by_label(struct op_profile *profile, const char *key);
/* python.c. Gives the functions that "python -X perf" announces their own names and files. */
void op_name_python(struct op_profile *profile);
/* python_fold.c. Takes the interpreter's frames out of each trace that has a Python frame. */
void op_fold_python(struct op_profile *profile, bool names_built_ins);
/* matching.c. Applies -i and -e. */
void op_choose_listed(struct op_profile *profile);

/* Assessments, which add to @quality and change nothing else. */
/* assess.c. Losses, cost and audit, whatever was selected. */
void op_assess_recording(struct op_quality *quality, const struct op_recording *recording);
/* assess.c. How the selected samples were taken. */
void op_assess_sources(struct op_quality *quality, const struct op_profile *profile);
/* assess_names.c. Code that has no name, or several. */
void op_assess_names(struct op_quality *quality, const struct op_profile *profile);
/* python_audit.c. That there was no Python to fold; and the samples that lack its frames. */
void op_assess_folding(struct op_quality *quality, const struct op_profile *profile);
void op_audit_python(struct op_quality *quality, const struct op_profile *profile);
/* cuts.c */
void op_assess_cuts(struct op_quality *quality, const struct op_profile *profile);

#endif
