// SPDX-License-Identifier: GPL-2.0
/* What the page needs to give a range of time its own losses, as op_session_count_intervals() does. */
#include "page/internal.h"

/* Loads the same window again, with no tag that selects among its samples. */
static int load_every_sample(struct op_recording *whole, const struct op_profile *profile)
{
	const struct op_options options = { .session_dir = profile->options->session_dir,
					    .needs_timeline = true };
	struct op_specification specification = { 0 };
	struct op_error ignored;

	for (enum op_tag tag = 0; tag < OP_NR_TAGS; tag++) {
		if (tag <= OP_TAG_SESSION_EXCLUDE || (tag >= OP_TAG_TIME && tag <= OP_TAG_WITHIN))
			specification.values[tag] = profile->selection.specification.values[tag];
	}
	return op_load_recording(whole, &options, &specification, &ignored);
}

/* The time and weight of each, whether it is selected or not: losses are a share of them all. */
static void write_stored(struct op_json *json, const struct op_profile *profile, uint64_t base)
{
	struct op_message numbers = { 0 };
	struct op_recording whole;
	struct op_timeline *timeline = &whole.timeline;
	uint64_t last = base;

	if (load_every_sample(&whole, profile))
		op_die("the timeline changed while it was being read: run this again");
	for (const struct op_moment *moment = timeline->moments;
	     moment < timeline->moments + timeline->nr_moments; moment++) {
		if (op_is_elapsed_time(op_moment_event(&whole.session, moment)))
			continue;
		op_put_varint(&numbers, moment->ns - last);
		op_put_varint(&numbers, moment->weight);
		last = moment->ns;
	}
	op_write_packed(json, "stored", &numbers);
	op_recording_free(&whole);
}

static void write_interval(struct op_json *json, const struct op_interval *interval, uint64_t base)
{
	const uint64_t *stats = interval->counts.stats;
	const uint64_t lost[] = { stats[OP_STAT_LOST_OVERFLOW], stats[OP_STAT_LOST_NO_MM],
				  stats[OP_STAT_LOST_NO_MAPPING], stats[OP_STAT_LOST_INVALID_PC] };

	op_json_open(json, NULL, '{');
	op_json_rounded(json, "from", (int64_t)(interval->from_ns - base));
	op_json_rounded(json, "to", (int64_t)(interval->to_ns - base));
	op_json_numbers(json, "lost", lost, ARRAY_SIZE(lost));
	op_json_number(json, "throttled", stats[OP_STAT_THROTTLED]);
	op_json_number(json, "filtered", stats[OP_STAT_FILTERED]);
	op_json_close(json, '}');
}

void op_write_losses(struct op_json *json, const struct op_profile *profile, uint64_t base)
{
	const struct op_timeline *timeline = &profile->recording.timeline;

	op_json_flag(json, "has_own_losses", timeline->nr_intervals);
	if (!timeline->nr_intervals || !(profile->quality.lost || profile->quality.throttled))
		return;
	op_json_open(json, "intervals", '[');
	for (size_t i = 0; i < timeline->nr_intervals; i++)
		write_interval(json, &timeline->intervals[i], base);
	op_json_close(json, ']');
	write_stored(json, profile, base);
}
