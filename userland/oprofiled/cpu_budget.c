// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "cpu_budget.h"
#include "driver/oprofilefs.h"
#include "events/spec.h"

#define WHOLE_CPU 10000
#define AUTO_SHARE 100

/* At 1 GHz, a little over perf's 4,000 samples a second. Halving it passes just over each floor. */
#define FLAT_COUNT 245000
#define FLAT_HZ 4200
#define FLAT_SAMPLES_A_STACK 4
/* About 100 a second, as a rotation's files wear the flash for years. */
#define FLAT_SAMPLES_IN_ROTATION 40
#define FIXED_HZ 1000

/* The automatic budget gives way to these floors, in samples for each second on a CPU. */
#define NATIVE_FLOOR 500
#define PYTHON_FLOOR 250
/* Until there are so many, Python has the higher floor too, so a brief script gets a profile. */
#define BRIEF_SAMPLES 128
/* Wall time starts at about an eighth of the rate of stacks, and is thinned once they are level. */
#define WALL_HEAD_START 3

/* The driver reports its cost once in so many samples. */
#define LEAST_SAMPLES 64
/* The balance is used up or made good over a second. These are in milliseconds of the budget. */
#define FIRST_CREDIT_MS 250
#define MOST_CREDIT_MS 500
#define MOST_DEBT_MS 10000

bool has_count(const char *event)
{
	return isdigit((unsigned char)(strchr(event, ':') ?: ":")[1]);
}

bool counts_follow_budget(const struct options *options)
{
	for (size_t i = 0; i < options->events.count; i++) {
		/* The budget is of CPU time, and a task that mostly sleeps would get next to no samples. */
		if (has_count(options->events.items[i]) ||
		    op_software_event_named(options->events.items[i]))
			return false;
	}
	return options->cpu_budget;
}

static uint32_t flat_samples_in_one(const struct options *options)
{
	if (options->rotate)
		return FLAT_SAMPLES_IN_ROTATION;
	/* Each event of the metrics has about as many samples as cycles do, at the most. */
	return (options->callgraph || options->wall ? FLAT_SAMPLES_A_STACK : 1) << options->metrics;
}

uint32_t first_cycles_count(const struct options *options)
{
	return FLAT_COUNT * flat_samples_in_one(options);
}

uint32_t first_timer_rate(const struct options *options)
{
	if (options->timer_rate || !counts_follow_budget(options))
		return options->timer_rate ?: FIXED_HZ;
	return FLAT_HZ / flat_samples_in_one(options);
}

static int64_t allowed_in_ms(const struct cpu_budget *budget, int64_t ms)
{
	return ms * budget->share * (1000000 / WHOLE_CPU);
}

static void tell_driver(const struct cpu_budget *budget, uint32_t type, uint32_t thinning)
{
	op_driver_command(budget->buffer,
			  (struct op_command){ .type = type, .argument = thinning });
}

void cpu_budget_start(struct cpu_budget *budget, const struct tally *tally, int buffer)
{
	const struct options *options = tally->options;
	bool by_timer = tally->session.events->unit == OP_UNIT_CPU_TIME;

	*budget = (struct cpu_budget){ .buffer = buffer };
	/* A daemon that is given no event, not even "default", samples as the driver's files say. */
	if (!options->given[SETTING_events] || !counts_follow_budget(options) ||
	    (by_timer && options->timer_rate))
		return;
	budget->share = options->cpu_budget == VALUE_ON ? AUTO_SHARE : options->cpu_budget;
	budget->balance_ns = allowed_in_ms(budget, FIRST_CREDIT_MS);
	tell_driver(budget, OP_COMMAND_THIN, 0);
}

/* Whether the counters' periods are all of one event, which stands for time. */
static bool periods_tell_time(const struct tally *tally)
{
	const struct op_event *event = tally->session.events;

	return event->period_ns && (tally->session.nr_events == 1 || op_is_elapsed_time(event + 1));
}

/* What has been spent since the last review. False if that is too little to judge by. */
static bool take_spending(struct cpu_budget *budget, const struct tally *tally,
			  struct spending *spent)
{
	const struct totals *totals = &tally->ledger.now;
	const uint64_t *values = totals->stats.values;
	const struct spending *then = &budget->judged;
	const struct spending now = {
		.driver_ns = values[OP_STAT_HANDLER_NS] + values[OP_STAT_WALL_NS],
		.reader_ns = totals->cost_ns,
		.samples = values[OP_STAT_INTERRUPTS],
		.periods = values[OP_STAT_RECEIVED],
		.stored = values[OP_STAT_STORED],
		.python = tally->python_periods,
		.charged_ns = totals->charge.times.run_ns,
		.enabled_ns = totals->stats.enabled_ns,
	};

	*spent = (struct spending){
		now.driver_ns - then->driver_ns,   now.reader_ns - then->reader_ns,
		now.samples - then->samples,	   now.periods - then->periods,
		now.stored - then->stored,	   now.python - then->python,
		now.charged_ns - then->charged_ns, now.enabled_ns - then->enabled_ns
	};
	/* The driver does not add up the scheduler's figure for every pass. */
	if (spent->samples < LEAST_SAMPLES || !(spent->charged_ns || periods_tell_time(tally)))
		return false;
	budget->judged = now;
	return true;
}

/* 0 if no CPU's speed has been measured. */
static uint64_t mean_cycle_fs(const struct speeds *speeds)
{
	uint64_t sum = 0, known = 0;

	for (size_t cpu = 0; cpu < speeds->nr_cpus; cpu++) {
		sum += speeds->cycle_fs[cpu];
		known += !!speeds->cycle_fs[cpu];
	}
	return sum / (known ?: 1);
}

/* The CPU time over which those samples were taken, with that of tasks that were filtered out. */
static uint64_t sampled_ns(const struct tally *tally, const struct spending *spent)
{
	const struct op_event *event = tally->session.events;
	uint64_t period_ns = event->count * mean_cycle_fs(&tally->ledger.speeds) / 1000000;

	if (periods_tell_time(tally))
		return spent->periods * (period_ns ?: event->period_ns);
	/* Other events tell no time, and the scheduler's figure is a few milliseconds out. */
	return spent->charged_ns / (spent->stored ?: 1) * spent->periods;
}

/* Settles the balance, and gives what may be spent in the next stretch as long as that one. */
static uint64_t next_allowance(struct cpu_budget *budget, uint64_t cost_ns, uint64_t length_ns)
{
	int64_t ms = length_ns / 1000000, usual = length_ns / WHOLE_CPU * budget->share;
	int64_t balance = budget->balance_ns + usual - cost_ns, allowed;

	if (balance > allowed_in_ms(budget, MOST_CREDIT_MS))
		balance = allowed_in_ms(budget, MOST_CREDIT_MS);
	if (balance < -allowed_in_ms(budget, MOST_DEBT_MS))
		balance = -allowed_in_ms(budget, MOST_DEBT_MS);
	budget->balance_ns = balance;
	allowed = usual + balance * (ms < 1000 ? ms : 1000) / 1000;
	/* No debt is worth a stretch with next to no samples. */
	return allowed > usual / 4 ? allowed : usual / 4;
}

static uint32_t floor_of(const struct cpu_budget *budget, const struct spending *spent)
{
	bool is_python = spent->python * 10 > spent->stored * 9;

	return is_python && budget->judged.samples >= BRIEF_SAMPLES ? PYTHON_FLOOR : NATIVE_FLOOR;
}

void cpu_budget_review(struct cpu_budget *budget, const struct tally *tally)
{
	const struct options *options = tally->options;
	uint64_t busy_ns, length_ns, allowed, full_cost, fewest = 0;
	struct spending spent;
	uint32_t thinning = 0, head_start = options->rotate ? 0 : WALL_HEAD_START;

	if (!budget->share || !take_spending(budget, tally, &spent))
		return;
	busy_ns = sampled_ns(tally, &spent);
	/* Wall time is sampled whether or not anything runs. */
	length_ns = options->wall && spent.enabled_ns > busy_ns ? spent.enabled_ns : busy_ns;
	allowed = next_allowance(budget, spent.driver_ns + spent.reader_ns, length_ns);
	/* The first sight of a program is dear to the reader, and that is what the credit is for. */
	if (!budget->thinning && budget->balance_ns > 0)
		spent.reader_ns = 0;
	full_cost = (spent.driver_ns + spent.reader_ns) / spent.samples * spent.periods;
	if (options->cpu_budget == VALUE_ON)
		fewest = busy_ns / (OP_NS_A_SECOND / floor_of(budget, &spent));
	while (thinning < OP_MAX_THINNING && full_cost >> thinning > allowed &&
	       spent.periods >> (thinning + 1) >= fewest)
		thinning++;
	if (thinning == budget->thinning)
		return;
	budget->thinning = thinning;
	tell_driver(budget, OP_COMMAND_THIN, thinning);
	if (options->wall == VALUE_ON && options->cpu_budget != VALUE_ON)
		tell_driver(budget, OP_COMMAND_THIN_WALL,
			    thinning > head_start ? thinning - head_start : 0);
}
