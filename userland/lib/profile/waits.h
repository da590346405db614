/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each trace of elapsed time waited for and where, in words. The text report and the page
 * both add these up. The profile needs OP_DETAIL_STACKS, and options.keeps_holders for holders.
 */
#ifndef OP_WAITS_H
#define OP_WAITS_H

#include "base/strings.h"
#include "profile/profile.h"

struct op_wait {
	/*
	 * Texts, by number: "lock cache_mu", or OP_NOT_FOUND for a thread that runs; and
	 * "in lookup(), at svc.cc:20". For a holder, the object is the lock that it holds.
	 */
	uint32_t object;
	uint32_t place;
	/* The program's own function there. */
	uint32_t function;
	bool is_holder;
};

struct op_waits {
	const struct op_profile *profile;
	/* Those of other events have OP_NOT_FOUND for both texts. */
	struct op_wait *by_trace;
	struct op_strings texts;
};

void op_describe_waits(struct op_waits *waits, const struct op_profile *profile);
void op_waits_free(struct op_waits *waits);

static inline const struct op_wait *op_trace_wait(const struct op_waits *waits,
						  const struct op_trace *trace)
{
	return &waits->by_trace[trace - waits->profile->traces];
}

#endif
