/* SPDX-License-Identifier: GPL-2.0 */
/* opstack -p: the present stack of each thread of a process, from a recording of a moment. */
#ifndef OPSTACK_LIVE_H
#define OPSTACK_LIVE_H

#include "profile/profile.h"

/*
 * Records wall time in @process and its descendants, and loads that into @profile. Gives the time
 * from which the samples are the present ones. It dies if it fails.
 */
uint64_t record_moment(struct op_profile *profile, struct op_options *options, const char *process);

void print_threads(const struct op_profile *profile, uint64_t since_ns, FILE *out);

#endif
