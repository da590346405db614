// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "driver/stream.h"
#include "ledger.h"

/* A measured speed within one part in so many of the stated one is taken to be that. */
#define SPEED_PRECISION 50
/* The scheduler charges a woken thread for its CPU's way out of idle, which samples do not. */
#define WAKE_UP_NS 50000
#define DEVIATIONS 4

static void set_date(const struct ledger *ledger, struct op_run *run)
{
	const struct op_charge_record *charge = &ledger->now.charge;

	/* Counted back from now, which is right even if the clock has been set meanwhile. */
	if (ledger->sampled_since_ns && !ledger->is_dated)
		run->started =
			(charge->date - (charge->ns - ledger->sampled_since_ns) / OP_NS_A_SECOND) &
			INT64_MAX;
}

void ledger_take_stats(struct ledger *ledger, const struct op_record *record, struct op_run *run)
{
	uint64_t enabled_ns;

	ledger->now.stats = op_stats_of(record);
	enabled_ns = ledger->now.stats.enabled_ns - ledger->at_save.stats.enabled_ns;
	if (!ledger->sampled_since_ns && enabled_ns && enabled_ns < ledger->now.charge.ns)
		ledger->sampled_since_ns = ledger->now.charge.ns - enabled_ns;
	set_date(ledger, run);
}

void ledger_take_charge(struct ledger *ledger, const struct op_record *record)
{
	memcpy(&ledger->now.charge, record, sizeof(ledger->now.charge));
}

void ledger_take_speeds(struct ledger *ledger, const struct op_speeds_record *record,
			const struct op_run *run)
{
	size_t count = (record->head.size - sizeof(*record)) / sizeof(*record->khz);
	struct speeds *speeds = &ledger->speeds;

	while (speeds->nr_cpus < count)
		*op_append(speeds->cycle_fs, speeds->nr_cpus) = 0;
	for (size_t cpu = 0; cpu < count; cpu++) {
		uint64_t khz = record->khz[cpu], margin = run->cpu_khz / SPEED_PRECISION;

		if (khz + margin >= run->cpu_khz && khz <= run->cpu_khz + margin)
			khz = run->cpu_khz;
		if (khz > OP_FS_A_MILLISECOND / UINT32_MAX)
			speeds->cycle_fs[cpu] = OP_FS_A_MILLISECOND / khz;
	}
}

/* A little above the square root, which spares the recorder libm. */
static uint64_t rough_root(uint64_t number)
{
	uint64_t root = 1;

	while (root < UINT32_MAX && root * root < number)
		root += root / 8 + 1;
	return root;
}

/* Run time is exact, but only ticks tell how it divides between the modes. */
static void charge_event(struct op_counts *counts, const struct op_event *event,
			 const struct op_task_times *spent, uint64_t tick_ns)
{
	uint64_t ticked = spent->user_ns + spent->system_ns, run = spent->run_ns;
	uint64_t in_mode = event->user ? spent->user_ns : spent->system_ns;

	counts->times[OP_TIME_DOUBT] += spent->sleeps * WAKE_UP_NS;
	if (event->user && event->kernel) {
		counts->times[OP_TIME_CHARGED] += run;
	} else if (tick_ns) {
		counts->times[OP_TIME_CHARGED] += in_mode < run ? in_mode : run;
		/* A task in step with the tick meets too many of them, and all in one mode. */
		counts->times[OP_TIME_DOUBT] +=
			ticked > run + run / 8 ?
				run :
				DEVIATIONS * rough_root(in_mode / tick_ns) * tick_ns;
	}
}

static struct op_counts counts_since(const struct totals *now, const struct totals *then,
				     const struct op_session *session, uint64_t least_starts)
{
	const struct op_task_times *after = &now->charge.times, *before = &then->charge.times;
	const struct op_task_times spent = { .run_ns = after->run_ns - before->run_ns,
					     .user_ns = after->user_ns - before->user_ns,
					     .system_ns = after->system_ns - before->system_ns,
					     .sleeps = after->sleeps - before->sleeps };
	uint64_t starts = now->charge.starts - then->charge.starts ?: least_starts;
	struct op_counts counts = { 0 };

	for (size_t i = 0; i < OP_NR_STATS; i++)
		counts.stats[i] = now->stats.values[i] - then->stats.values[i];
	counts.times[OP_TIME_ENABLED] = now->stats.enabled_ns - then->stats.enabled_ns;
	counts.times[OP_TIME_DAEMON] = now->cost_ns - then->cost_ns;
	for (size_t i = 0; spent.run_ns && i < session->nr_events; i++) {
		if (!op_is_cpu_time(&session->events[i]))
			continue;
		charge_event(&counts, &session->events[i], &spent, now->charge.tick_ns);
		counts.times[OP_TIME_DOUBT] += starts * now->charge.lag_ns;
	}
	return counts;
}

struct op_counts ledger_unsaved(const struct ledger *ledger, const struct op_session *session)
{
	/* Any save may be a session's first, and so be charged for time from before it. */
	return counts_since(&ledger->now, &ledger->at_save, session, 1);
}

bool ledger_end_interval(struct ledger *ledger, const struct op_session *session,
			 struct op_interval *interval)
{
	const struct totals *now = &ledger->now, *then = &ledger->at_interval;
	bool has_counts = then->charge.ns && (now->stats.enabled_ns != then->stats.enabled_ns ||
					      memcmp(now->stats.values, then->stats.values,
						     sizeof(now->stats.values)));

	if (now->charge.ns <= then->charge.ns)
		return false;
	*interval = (struct op_interval){ then->charge.ns, now->charge.ns, now->charge.date,
					  counts_since(now, then, session, 0) };
	/* Only the totals count what --image leaves out, so a window would seem to lack samples. */
	if (*session->run.image_filter)
		interval->counts.times[OP_TIME_CHARGED] = 0;
	ledger->at_interval = *now;
	return has_counts;
}

bool ledger_is_saved(const struct ledger *ledger)
{
	const struct op_stats_record *now = &ledger->now.stats, *saved = &ledger->at_save.stats;

	return now->enabled_ns == saved->enabled_ns &&
	       !memcmp(now->values, saved->values, sizeof(now->values));
}

void ledger_mark_saved(struct ledger *ledger)
{
	ledger->is_dated |= !!ledger->sampled_since_ns;
	ledger->sampled_since_ns = 0;
	ledger->at_save = ledger->now;
}

void ledger_date_afresh(struct ledger *ledger, struct op_run *run)
{
	ledger->is_dated = false;
	set_date(ledger, run);
}
