// SPDX-License-Identifier: GPL-2.0
/* What a reader must know before believing a profile. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "profile/aggregate.h"
#include "profile/internal.h"
#include "profile/subject.h"

/* What does not change any count is mentioned only from this share, in percent. */
#define NOTICEABLE 1.0
/* The profiler's own cost is mentioned from this share, in a run long enough to spread its start. */
#define HIGH_COST 5.0
#define LEAST_JUDGED_NS 1e9
/* Repeats are dropped only among the first few, to keep this linear. */
#define MAX_COMPARED 256
#define MAX_FOLDED_SHOWN 4

static const struct remark {
	const char *stat;
	double least;
	const char *text;
	/* Unless NULL, fewer samples are the remedy, and this follows the advice on that. */
	const char *other_remedy;
} remarks[] = {
	{ "sample_lost_overflow", 0, "were lost because a buffer was full.",
	  ", or raise --cpu-buffer-size." },
	{ "sample_lost_no_mm", 0, "were lost because the task had no address space left.", NULL },
	{ "sample_lost_no_mapping", 0, "were lost because the address was in no mapping.", NULL },
	{ "sample_invalid_eip", 0, "were lost because the program counter was not valid.", NULL },
	{ OP_STAT_NAME_DAEMON_LOST, 0,
	  "were lost because the daemon could not keep them: see oprofiled.log.", NULL },
	{ "sample_throttled", 0,
	  "are estimates: the rate was too high for this machine, so sampling was throttled and each sample stands for several.",
	  "." },
	{ "sample_late", NOTICEABLE,
	  "were charged to later code, because their interrupt came more than a period late.",
	  NULL },
};

/* Takes over @sentence. */
static void add_sentence(struct op_profile *profile, struct op_words *sentences, double share,
			 char *sentence)
{
	if (sentences->count < MAX_COMPARED && op_words_have(sentences, sentence)) {
		free(sentence);
		return;
	}
	*op_append(sentences->items, sentences->count) = sentence;
	*op_append(profile->quality.shares, profile->quality.nr_shares) =
		(struct op_warning){ sentence, share, 0 };
	op_add_warning(profile, share, sentence);
}

void op_add_quality_warning(struct op_profile *profile, double share, char *sentence)
{
	add_sentence(profile, &profile->quality.warnings, share, sentence);
}

double op_sentence_share(const struct op_quality *quality, const char *sentence)
{
	for (size_t i = 0; i < quality->nr_shares; i++) {
		if (quality->shares[i].text == sentence)
			return quality->shares[i].share;
	}
	return OP_WHOLE_PROFILE;
}

/* The timer has no count. */
static const char *how_to_sample_less(const struct op_session *session)
{
	for (size_t i = 0; i < session->nr_events; i++) {
		if (session->events[i].count)
			return "Raise the count";
	}
	return "Lower --timer-rate";
}

static char *word_remark(const struct op_session *session, const struct remark *remark,
			 uint64_t count, uint64_t received)
{
	const char *other = remark->other_remedy;

	return op_format("%" PRIu64 " of %" PRIu64 " samples (%.2f%%) %s%s%s%s", count, received,
			 op_percent(count, received), remark->text, other ? " " : "",
			 other ? how_to_sample_less(session) : "", other ?: "");
}

static void assess_counts(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	struct op_quality *quality = &profile->quality;
	uint64_t missed = op_session_stat(session, "period_missed");

	quality->received = op_session_stat(session, "sample_received");
	quality->throttled = op_session_stat(session, "sample_throttled");
	quality->lost = op_count_lost(session);
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++) {
		uint64_t count = op_session_stat(session, remarks[i].stat);
		double share = op_percent(count, quality->received);

		if (count && share >= remarks[i].least)
			add_sentence(profile, &quality->warnings, share,
				     word_remark(session, &remarks[i], count, quality->received));
	}
	if (op_percent(missed, quality->received) >= NOTICEABLE)
		add_sentence(profile, &quality->warnings, op_percent(missed, quality->received),
			     op_format("%" PRIu64
				       " periods passed with no sample, beside the %" PRIu64
				       " that were counted.",
				       missed, quality->received));
}

/* These count periods of wall time too, which the driver's other statistics leave out. */
static void assess_all_periods(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	struct op_words *warnings = &profile->quality.warnings;
	uint64_t shrunk = op_session_stat(session, OP_STAT_NAME_SHRUNK);
	uint64_t lost = op_session_stat(session, op_stat_names[OP_STAT_WALL_LOST]);
	uint64_t throttled = op_session_stat(session, op_stat_names[OP_STAT_WALL_THROTTLED]);
	uint64_t all = 0, wall = lost;

	op_for_each_stack(stack, &session->stacks) {
		all += stack->count;
		if (session->events[session->contexts[stack->context].event].unit ==
		    OP_UNIT_WALL_TIME)
			wall += stack->count;
	}
	if (shrunk)
		add_sentence(
			profile, warnings, op_percent(shrunk, all),
			op_format(
				"%" PRIu64 " of %" PRIu64
				" samples (%.2f%%) were kept in less detail, because the session reached its size limit.",
				shrunk, all, fmin(100, op_percent(shrunk, all))));
	if (op_percent(lost, wall) >= NOTICEABLE)
		add_sentence(
			profile, warnings, op_percent(lost, wall),
			op_format(
				"%" PRIu64
				" periods of WALL are missing: threads moved as they were looked at, or memory ran short.",
				lost));
	if (op_percent(throttled, wall) >= NOTICEABLE)
		add_sentence(
			profile, warnings, fmin(100, op_percent(throttled, wall)),
			op_format(
				"%" PRIu64
				" periods of WALL are estimates: the threads were too many to look at so often.",
				throttled));
}

static void assess_account(struct op_profile *profile, const struct op_account *account,
			   const char *what)
{
	double share = op_percent(account->unaccounted_ns, account->charged_ns);

	if (account->unaccounted_ns)
		add_sentence(
			profile, &profile->quality.warnings, share,
			op_format(
				"%.1f%% of %s cannot be accounted for: the kernel counted %.3f s, and the samples stand for %.3f s.",
				share, what, account->charged_ns / 1e9, account->sampled_ns / 1e9));
}

/* Such an event has no column, which would look as if it had not been counted. */
static void assess_silent_events(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	bool *is_sampled = op_calloc(session->nr_events, sizeof(bool));

	op_for_each_stack(stack, &session->stacks)
		is_sampled[session->contexts[stack->context].event] |= !!stack->count;
	for (size_t i = 0; i < session->nr_events; i++) {
		if (!is_sampled[i] && session->events[i].count)
			add_sentence(
				profile, &profile->quality.warnings, OP_WHOLE_PROFILE,
				op_format("%s was counted, and has 0 samples at a count of %" PRIu32
					  ".",
					  session->events[i].name, session->events[i].count));
	}
	free(is_sampled);
}

/* On 32-bit ARM, most code is Thumb, where frame pointers cannot be followed. */
static bool could_use_frame_pointers(const struct op_run *run)
{
	return run->depth && run->unwind != OP_UNWIND_FP && strncmp(run->machine, "armv", 4);
}

/* The CPU time that the samples stand for; or, where that is unknown, how long sampling was on. */
static double profiled_ns(const struct op_session *session)
{
	const struct op_event *event = session->events;

	if (session->nr_events == 1 && event->period_ns)
		return (double)event->period_ns * op_session_stat(session, "sample_received");
	return op_session_stat(session, OP_STAT_NAME_ENABLED_NS);
}

static void assess_cost(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	double handler =
		op_session_stat(session, "handler_ns") + op_session_stat(session, "wall_ns");
	double daemon = op_session_stat(session, op_time_names[OP_TIME_DAEMON]);
	double profiled = profiled_ns(session), share;

	if (profiled < LEAST_JUDGED_NS)
		return;
	share = 100 * (handler + daemon) / profiled;
	if (share > HIGH_COST)
		add_sentence(
			profile, &profile->quality.warnings, share,
			op_format(
				"the profiler itself took about %.0f%% as much CPU time as it profiled, which may have changed what it saw. %s%s.",
				share, how_to_sample_less(session),
				could_use_frame_pointers(&session->run) && daemon > handler ?
					", or build with frame pointers and give --unwind=fp" :
					""));
}

static void assess_sources(struct op_profile *profile)
{
	const struct op_session *session = &profile->session;
	const struct op_event *first = profile->groups[0].event;
	struct op_quality *quality = &profile->quality;
	bool is_mixed = false;

	quality->source = first->source;
	quality->interrupt = first->interrupt;
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_stack *stack =
			op_stack_at(&session->stacks, profile->traces[i].stored);
		const struct op_event *event =
			&session->events[session->contexts[stack->context].event];

		is_mixed |= event != first && !op_is_elapsed_time(event) &&
			    (strcmp(event->source, first->source) ||
			     strcmp(event->interrupt, first->interrupt));
	}
	if (is_mixed)
		add_sentence(
			profile, &quality->warnings, OP_WHOLE_PROFILE,
			op_strdup(
				"this session mixes runs that took their samples in different ways."));
	for (size_t i = 0; i < session->nr_notes; i++)
		add_sentence(profile, &quality->warnings, OP_WHOLE_PROFILE,
			     op_strdup(session->notes[i]));
}

/* If -i and -e leave nothing, a missing file may be why, so all samples then count. */
static bool lists_any_function(const struct op_profile *profile)
{
	for (size_t i = 0; i < profile->nr_locations; i++) {
		if (op_function_is_listed(profile, profile->locations[i].function))
			return true;
	}
	return false;
}

static bool has_listed_frame(const struct op_profile *profile, const struct op_trace *trace)
{
	for (size_t frame = 0; frame < trace->nr_frames; frame++) {
		if (op_function_is_listed(profile, op_trace_function(profile, trace, frame)))
			return true;
	}
	return false;
}

/* A new array: by image or by function, the share of the samples whose stacks pass through it. */
static double *find_shares(const struct op_profile *profile, bool by_image, bool only_listed,
			   uint64_t total)
{
	double *shares = op_calloc(by_image ? profile->session.nr_images : profile->nr_functions,
				   sizeof(*shares));
	struct op_columns columns;
	struct op_aggregate sums = { .columns = &columns };

	op_columns_by_event(&columns, profile);
	for (const struct op_trace *trace = profile->traces;
	     trace < profile->traces + profile->nr_traces; trace++) {
		if (only_listed && !has_listed_frame(profile, trace))
			continue;
		for (size_t frame = 0; frame < trace->nr_frames; frame++) {
			const struct op_location *at = &profile->locations[trace->frames[frame]];

			op_aggregate_add(
				&sums,
				(struct op_key){ .subject = by_image ? at->image : at->function },
				trace, false);
		}
	}
	for (size_t i = 0; i < sums.count; i++) {
		for (size_t column = 0; column < columns.count; column++)
			shares[sums.items[i].key.subject] +=
				op_percent(op_inclusive(&sums, i)[column], total);
	}
	op_aggregate_free(&sums);
	op_columns_free(&columns);
	return shares;
}

/* Whether a report has rows for a fault in @image that concerns @share of the samples. */
static bool is_shown(const struct op_profile *profile, uint32_t image, double share)
{
	const struct op_options *options = profile->options;

	/* A comparison's threshold is of changes, not of shares. */
	return profile->image_shares[image] > 0 &&
	       (share >= options->threshold || options->selection.is_diff ||
		profile->search.verbose);
}

static void print_run(const struct op_run *run)
{
	char *line = op_describe_run(run), *printable;

	if (!line)
		return;
	printable = op_printable(line);
	fprintf(stderr, "%s\n", printable);
	free(printable);
	free(line);
}

static void print_source(const struct op_quality *quality)
{
	const char *source = !strcmp(quality->source, "pmu")  ? "the PMU" :
			     !strcmp(quality->source, "perf") ? "the kernel's perf events" :
								"a timer";

	if (!strcmp(quality->interrupt, "nmi"))
		fprintf(stderr, "Sampled by %s, in NMIs.\n", source);
	else
		fprintf(stderr,
			"Sampled by %s, without NMIs: code that masks interrupts is charged to where it unmasks them.\n",
			source);
}

static void assess_names(struct op_profile *profile, uint64_t total)
{
	uint64_t *unnamed = op_calloc(profile->session.nr_images, sizeof(*unnamed));
	bool lists_any = lists_any_function(profile);

	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		const struct op_location *leaf = &profile->locations[trace->frames[0]];

		if (!profile->functions[leaf->function].symbol) {
			unnamed[leaf->image] +=
				!lists_any || op_function_is_listed(profile, leaf->function) ?
					trace->count :
					0;
			profile->quality.unnamed += trace->count;
		}
	}
	for (size_t i = 0; i < profile->session.nr_images; i++) {
		const struct op_image *image = &profile->session.images[i];
		double share = op_percent(unnamed[i], total);

		if (!unnamed[i] || !is_shown(profile, i, share) ||
		    (share < NOTICEABLE && !profile->search.verbose) ||
		    op_binary_problem(profile->binaries[i]) ||
		    (profile->hides_kernel && op_is_kernel_kind(image->facts.kind)))
			continue;
		add_sentence(profile, &profile->quality.file_problems, share,
			     op_format("%" PRIu64 " samples (%.2f%%) in %s have no symbol: %s.",
				       unnamed[i], share,
				       profile->objects[profile->object_of[i]].name,
				       op_binary_why_unnamed(profile->binaries[i]).reason));
	}
	free(unnamed);
}

/* The other functions that share @symbol's address, as a new string; or NULL. */
static char *list_folded(const struct op_profile *profile, const struct op_symbol *symbol)
{
	char *list = NULL;
	size_t count = 0;

	for (const struct op_alias *alias = symbol->aliases; alias; alias = alias->next) {
		char *name, *longer;

		if (!op_may_be_folded(symbol, alias) || ++count > MAX_FOLDED_SHOWN + 1)
			continue;
		name = count > MAX_FOLDED_SHOWN ?
			       op_strdup("others") :
			       op_demangle(alias->name, profile->options->demangling);
		longer = op_format("%s%s%s", list ?: "", list ? ", " : "", name);
		free(name);
		free(list);
		list = longer;
	}
	return list;
}

static void assess_folding(struct op_profile *profile, uint64_t total)
{
	double *shares = find_shares(profile, false, false, total);
	bool is_choosy = profile->options->include_symbols.count || profile->search.verbose;

	for (size_t i = 0; i < profile->nr_functions; i++) {
		const struct op_function *function = &profile->functions[i];
		double share = shares[i];
		char *others;

		/* The C library is full of old names, such as cfree for free. */
		if (!function->symbol || !function->listed || !share ||
		    op_is_c_library(&profile->objects[function->object]) ||
		    (share < NOTICEABLE && !is_choosy))
			continue;
		others = list_folded(profile, function->symbol);
		if (others)
			add_sentence(
				profile, &profile->quality.file_problems, share,
				op_format(
					"%s (%.2f%%) shares its code with %s: the samples may belong to any of them. If the linker folded them, link without --icf to tell.",
					op_function_name(profile, i), share, others));
		free(others);
	}
	free(shares);
}

static void assess_files(struct op_profile *profile)
{
	for (size_t i = 0; i < profile->session.nr_images; i++) {
		const char *problem = op_binary_problem(profile->binaries[i]);
		double share = profile->image_shares[i];

		if (problem && !profile->problem_reported[i] && is_shown(profile, i, share))
			add_sentence(profile, &profile->quality.file_problems, share,
				     op_strdup(problem));
		profile->problem_reported[i] = problem;
	}
}

void op_report_file_problems(struct op_profile *profile)
{
	assess_files(profile);
	op_flush_warnings(profile);
}

void op_assess_quality(struct op_profile *profile)
{
	uint64_t total = 0;

	for (size_t i = 0; i < profile->nr_groups; i++)
		total += profile->groups[i].total;
	/* So far, these are of damage. */
	for (size_t i = 0; i < profile->quality.warnings.count; i++)
		op_add_warning(profile, OP_WHOLE_PROFILE, profile->quality.warnings.items[i]);
	profile->image_shares = find_shares(profile, true, lists_any_function(profile), total);
	assess_counts(profile);
	assess_all_periods(profile);
	assess_account(profile, &profile->audit.cpu, "the CPU time");
	assess_account(profile, &profile->audit.wall, "the threads' lifetimes");
	assess_silent_events(profile);
	assess_cost(profile);
	assess_sources(profile);
	if (profile->options->images_only)
		return;
	assess_names(profile, total);
	assess_folding(profile, total);
}

void op_report_quality(struct op_profile *profile)
{
	const struct op_options *options = profile->options;

	if (!options->quiet && !options->no_header) {
		print_run(&profile->session.run);
		print_source(&profile->quality);
	}
	/* Scripts look for this line. */
	if (!options->quiet && op_session_stat(&profile->session, "sample_lost_overflow"))
		fputs("WARNING! The OProfile kernel driver reports sample buffer overflows.\n",
		      stderr);
	op_report_file_problems(profile);
}
