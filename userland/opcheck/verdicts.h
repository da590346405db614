/* SPDX-License-Identifier: GPL-2.0 */
/* Each judge prints one line, and returns false if the profile is wrong by more than chance. */
#ifndef OPCHECK_VERDICTS_H
#define OPCHECK_VERDICTS_H

#include "session/session.h"
#include "workload.h"

struct run {
	struct op_session session;
	struct truth truth;
};

bool judge_shares(const struct run *run);
bool judge_totals(const struct run *run);
bool judge_stacks(const struct run *run);
bool judge_clock(const struct run *run);

void print_cost(const char *of_what, const struct run *run, const struct truth *unprofiled);

#endif
