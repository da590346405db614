// SPDX-License-Identifier: GPL-2.0
/* Loading a profile for a report, with what is said on stderr before and after the report. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/aggregate.h"
#include "profile/subject.h"
#include "report/table.h"

/* In percent of the samples. Notes on the source are above it, and must not crowd out the rest. */
#define ALWAYS_SHOWN 50
/* Of the rest, only the largest are shown, so that they get read. */
#define MAX_OTHERS_SHOWN 4

static int largest_first(const void *warnings, uint32_t a, uint32_t b)
{
	const struct op_warning *list = warnings;

	return (list[a].share < list[b].share) - (list[a].share > list[b].share);
}

void op_print_new_warnings(struct op_profile *profile)
{
	struct op_quality *quality = &profile->quality;
	size_t count, nr_shown = 0;
	uint32_t *order;

	op_assess_files(quality, profile);
	count = quality->nr_warnings - quality->nr_printed;
	order = op_calloc(count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i] = quality->nr_printed++;
	op_sort_numbers(order, count, largest_first, quality->warnings);
	while (nr_shown < count && quality->warnings[order[nr_shown]].share >= ALWAYS_SHOWN)
		nr_shown++;
	nr_shown += MAX_OTHERS_SHOWN;
	/* A line that says "1 more" would save nothing. */
	if (profile->options->search.verbose || count <= nr_shown + 1)
		nr_shown = count;
	for (size_t i = 0; i < nr_shown; i++)
		op_warn("%s", quality->warnings[order[i]].text);
	if (nr_shown < count)
		op_warn("%zu smaller warnings are left out: --verbose shows them.",
			count - nr_shown);
	free(order);
}

/* operf's directory is preferred to opcontrol's, however old it is. */
static void announce_default(const char *session_dir, bool was_loaded)
{
	if (was_loaded)
		op_print_line(stderr, "",
			      op_format("Using %s/samples/ for samples directory.", session_dir));
	if (op_hides_newer_session(session_dir))
		op_warn("./" OP_LOCAL_SESSION_DIR
			" hides a newer profile: read that with --session-dir=" OP_DEFAULT_SESSION_DIR);
}

static void print_origin(const struct op_profile *profile)
{
	const struct op_quality *quality = &profile->quality;
	char *run = op_describe_run(&profile->recording.session);
	char *labels = op_describe_labels(&profile->recording.session.run);
	const char *source = !strcmp(quality->source, "pmu")  ? "the PMU" :
			     !strcmp(quality->source, "perf") ? "the kernel's perf events" :
								"a timer";

	if (run)
		op_print_line(stderr, "", run);
	if (labels)
		op_print_line(stderr, "", labels);
	if (!strcmp(quality->interrupt, "nmi"))
		fprintf(stderr, "Sampled by %s, in NMIs.\n", source);
	else
		fprintf(stderr,
			"Sampled by %s, without NMIs: code that masks interrupts is charged to where it unmasks them.\n",
			source);
	if (quality->taken < quality->taken_for)
		fprintf(stderr,
			"The rate followed the CPU budget: %" PRIu64
			" samples were taken, and count as %" PRIu64 ".\n",
			quality->taken, quality->taken_for);
}

void op_profile_load_or_exit(struct op_profile *profile, const struct op_options *options,
			     const struct op_specification *specification)
{
	struct op_recording recording;
	const struct op_session *session = &recording.session;
	struct op_error error;
	int result = op_load_recording(&recording, options, specification, &error);

	if (!options->session_dir && !specification->values[OP_TAG_ARCHIVE].count)
		announce_default(recording.session_dir, !result);
	/* An empty session makes no profile, and its notes may say why it is empty. */
	for (size_t i = 0; !result && !session->stacks.nr_stacks && i < session->nr_notes; i++)
		op_warn("%s", session->notes[i]);
	if (result || op_profile_make(profile, &recording, options, specification, &error) ||
	    (!options->any_groups && op_check_groups(profile, &error))) {
		op_print_line(stderr, "",
			      op_format("%s error: %s", program_invocation_short_name, error.text));
		exit(1);
	}
	if (!options->no_header)
		print_origin(profile);
	/* Scripts look for this line. */
	if (op_session_stat(&profile->recording.session, "sample_lost_overflow"))
		fputs("WARNING! The OProfile kernel driver reports sample buffer overflows.\n",
		      stderr);
	op_print_new_warnings(profile);
}

void op_profile_finish(struct op_profile *profile)
{
	struct op_error error;

	if (op_check_unchanged(&profile->images, &error))
		op_die("%s", error.text);
	if (!profile->options->quiet)
		op_print_new_warnings(profile);
	op_profile_free(profile);
}
