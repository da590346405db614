/* SPDX-License-Identifier: GPL-2.0 */
/* Which long sleeps are those of dormant threads. That needs the recording's whole length. */
#ifndef OP_SLEEPS_H
#define OP_SLEEPS_H

#include "timeline/timeline.h"

/*
 * Makes each OP_STATE_LONG_SLEEP of @session dormant or asleep. It goes by @whole, the totals of
 * the recording as they were stored, which may be the same session. @timeline may be NULL.
 */
void op_judge_sleeps(struct op_session *session, struct op_timeline *timeline,
		     const struct op_session *whole);

#endif
