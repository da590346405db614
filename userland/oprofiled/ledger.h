/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the driver's running totals into the counts of a save, or of an interval of the timeline. */
#ifndef OPROFILED_LEDGER_H
#define OPROFILED_LEDGER_H

#include "session/session.h"

/* The totals at one moment. */
struct totals {
	struct op_stats_record stats;
	/* All 0 in a capture from a release that had none. */
	struct op_charge_record charge;
	/* The CPU time that taking samples in has cost. 0 in a replay. */
	uint64_t cost_ns;
};

struct speeds {
	/* By CPU: the length of a cycle in femtoseconds, as last measured, or 0. */
	uint32_t *cycle_fs;
	size_t nr_cpus;
};

static inline uint32_t cycle_fs_of(const struct speeds *speeds, uint32_t cpu)
{
	return cpu < speeds->nr_cpus ? speeds->cycle_fs[cpu] : 0;
}

/* Zeroed, it is empty. */
struct ledger {
	struct totals now;
	struct totals at_save;
	struct totals at_interval;
	struct speeds speeds;
	/* When sampling was first on since the last save; 0 if it has not been. */
	uint64_t sampled_since_ns;
	/* The session on disk has this run's date, which then stays. */
	bool is_dated;
};

/* Each takes a record of the stream. @run is the session's. */
void ledger_take_stats(struct ledger *ledger, const struct op_record *record, struct op_run *run);
void ledger_take_charge(struct ledger *ledger, const struct op_record *record);
void ledger_take_speeds(struct ledger *ledger, const struct op_speeds_record *record,
			const struct op_run *run);

/* @session has the run's events. */
struct op_counts ledger_unsaved(const struct ledger *ledger, const struct op_session *session);
/* Ends an interval now. False if it would be empty. */
bool ledger_end_interval(struct ledger *ledger, const struct op_session *session,
			 struct op_interval *interval);

bool ledger_is_saved(const struct ledger *ledger);
void ledger_mark_saved(struct ledger *ledger);
/* For when the stored session has been reset or put aside: what is unsaved begins a new one. */
void ledger_date_afresh(struct ledger *ledger, struct op_run *run);

#endif
