/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rate, where the user has not chosen one. Sampling starts at the highest that is of use. After
 * each pass the daemon weighs what the profiler has spent against --cpu-budget, and has the driver
 * thin the samples out: double their periods, and their weights, so many times.
 */
#ifndef OPROFILED_CPU_BUDGET_H
#define OPROFILED_CPU_BUDGET_H

#include "tally.h"

/* Totals since sampling began. Samples and periods are the counters' or the timer's. */
struct spending {
	uint64_t driver_ns;
	/* The daemon's and its helpers'. */
	uint64_t reader_ns;
	uint64_t samples;
	uint64_t periods;
	uint64_t stored;
	uint64_t python;
	uint64_t charged_ns;
	uint64_t enabled_ns;
};

struct cpu_budget {
	/* In hundredths of a percent; 0 if the rate is fixed. */
	uint32_t share;
	/* The driver's buffer. */
	int buffer;
	uint32_t thinning;
	/* What the budget has allowed so far, less what was spent. */
	int64_t balance_ns;
	struct spending judged;
};

bool has_count(const char *event);
/* Whether the counters' rate is left to the budget. */
bool counts_follow_budget(const struct options *options);
/* The count of cycles that the budget starts from; and the timer's rate, whoever chooses that. */
uint32_t first_cycles_count(const struct options *options);
uint32_t first_timer_rate(const struct options *options);

/* Once the tally has the stream's setup. */
void cpu_budget_start(struct cpu_budget *budget, const struct tally *tally, int buffer);
/* At the end of each pass. */
void cpu_budget_review(struct cpu_budget *budget, const struct tally *tally);

/* For work that does not depend on the rate, such as a save. */
static inline void cpu_budget_charge(struct cpu_budget *budget, uint64_t ns)
{
	budget->balance_ns -= ns;
}

#endif
