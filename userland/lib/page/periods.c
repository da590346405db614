// SPDX-License-Identifier: GPL-2.0
/* The cost of many profiles by period, which is added up here: the page has only their sum. */
#include <stdlib.h>

#include "page/internal.h"
#include "profile/periods.h"

/* The most bars that a period is chosen to give. */
#define MOST_BARS 400

static enum op_period choose_period(const struct op_run *run)
{
	uint64_t span = run->ended > run->started ? run->ended - run->started : 0;

	return span < MOST_BARS * 60 ? OP_MINUTE : span < MOST_BARS * 3600 ? OP_HOUR : OP_DAY;
}

static void write_usage(struct op_json *json, const char *key, const struct op_periods *periods,
			const struct op_usage *usage)
{
	op_json_open(json, key, '{');
	op_json_real(json, "rate", op_usage_rate(periods, usage));
	op_write_new_text(json, "top", op_name_top_function(periods, usage));
	op_json_real(json, "top_share", usage->cost > 0 ? usage->top_cost / usage->cost : 0);
	op_json_close(json, '}');
}

void op_write_periods(struct op_json *json, const struct op_profile *profile)
{
	const struct op_recording *recording = &profile->recording;
	struct op_periods periods;

	if (!profile->options->period && recording->parts.count == 1)
		return;
	op_add_up_periods(&periods, profile,
			  profile->options->period ?: choose_period(&recording->session.run), NULL);
	op_json_open(json, "periods", '{');
	op_json_text(json, "length", op_period_names[periods.period]);
	op_json_text(json, "unit", op_rate_unit(&periods));
	op_json_number(json, "highest", periods.highest);
	op_json_open(json, "rows", '[');
	for (const struct op_period_row *row = periods.rows; row < periods.rows + periods.count;
	     row++) {
		struct op_words words = { 0 };

		op_json_open(json, NULL, '{');
		op_write_new_text(json, "name", op_name_period(&periods, row));
		write_usage(json, "all", &periods, &row->all);
		if (periods.mixes_devices) {
			op_write_new_text(json, "device", op_name_device(&periods, row));
			write_usage(json, "busiest", &periods, &row->busiest);
		}
		op_select_busiest(&words, &periods, row);
		op_write_shell_words(json, "words", &words);
		op_json_close(json, '}');
	}
	op_json_close(json, ']');
	op_json_close(json, '}');
	op_periods_free(&periods);
}
