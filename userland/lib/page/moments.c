// SPDX-License-Identifier: GPL-2.0
/* The timeline. Times count from a whole second, as JavaScript's numbers have only 53 bits. */
#include "page/internal.h"

#define SECOND 1000000000

void op_write_moments(struct op_json *json, const struct op_profile *profile,
		      const uint32_t *place_of)
{
	const struct op_timeline *timeline = &profile->recording.timeline;
	uint64_t base = profile->recording.from_ns / SECOND * SECOND, last = base;
	struct op_message numbers = { 0 };

	op_json_open(json, "timeline", '{');
	op_json_number(json, "base_seconds", base / SECOND);
	op_json_number(json, "from", profile->recording.from_ns - base);
	op_json_number(json, "to", profile->recording.to_ns - base);
	op_json_open(json, "marks", '[');
	for (const struct op_mark *mark = timeline->marks;
	     mark < timeline->marks + timeline->nr_marks; mark++) {
		if (!op_is_in_window(&profile->recording, mark->ns))
			continue;
		op_json_open(json, NULL, '{');
		op_json_number(json, "time", mark->ns - base);
		op_json_text(json, "text", mark->text);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	for (size_t i = 0; i < timeline->nr_moments; i++) {
		const struct op_moment *moment = &timeline->moments[i];
		const struct op_trace *trace = op_moment_trace(profile, moment);

		if (!trace)
			continue;
		op_put_varint(&numbers, moment->ns - last);
		op_put_varint(&numbers, place_of[trace - profile->traces]);
		op_put_varint(&numbers, moment->weight);
		op_put_varint(&numbers, zigzag(moment->rounding_ns));
		op_put_varint(&numbers, moment->tid);
		op_put_varint(&numbers, moment->cpu);
		last = moment->ns;
	}
	op_write_packed(json, "moments", &numbers);
	op_write_losses(json, profile, base);
	op_json_close(json, '}');
}
