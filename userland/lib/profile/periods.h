/* SPDX-License-Identifier: GPL-2.0 */
/* The cost of many profiles by period, by label or by both. Load them with options.keeps_parts. */
#ifndef OP_PERIODS_H
#define OP_PERIODS_H

#include "profile/profile.h"

/* By enum op_period. */
extern const char *const op_period_names[];

struct op_usage {
	/* Nanoseconds, or events. Idle time is no cost. */
	double cost;
	/* The seconds for which sampling was on, added up over the profiles. */
	double seconds;
	size_t nr_profiles;
	/* The function with the most cost of its own, or OP_NOT_FOUND. */
	uint32_t top;
	double top_cost;
};

struct op_period_row {
	/* Unix seconds. Both are 0 with no period, or no date. */
	int64_t start;
	int64_t end;
	/* Of the label; NULL if there is none to go by. */
	const char *value;
	struct op_usage all;
	/* Of the device that cost most, and its labels. */
	struct op_usage busiest;
	const char *device;
};

struct op_periods {
	const struct op_profile *profile;
	enum op_period period;
	/* Whose cost it is. CPU time is preferred, and then cycles and timers are added up. */
	const struct op_event *event;
	/* In order of time, and then the costliest first. */
	struct op_period_row *rows;
	size_t count;
	/* The row whose busiest device cost most. */
	size_t highest;
	/* Some row has more than one device. */
	bool mixes_devices;
	struct op_strings values;
};

/* @key is NULL, or a label whose values each get their own rows. */
void op_add_up_periods(struct op_periods *periods, const struct op_profile *profile,
		       enum op_period period, const char *key);
void op_periods_free(struct op_periods *periods);

/* For time, the percentage of one CPU; else events a second. */
double op_usage_rate(const struct op_periods *periods, const struct op_usage *usage);
/* The words that follow such a figure. */
const char *op_rate_unit(const struct op_periods *periods);

/* These give new strings. */
char *op_name_period(const struct op_periods *periods, const struct op_period_row *row);
char *op_name_top_function(const struct op_periods *periods, const struct op_usage *usage);
/* Its host's name, or if that is the same for all, the labels that tell it from the others. */
char *op_name_device(const struct op_periods *periods, const struct op_period_row *row);
/* Adds the words of a specification that select the busiest device in that period. */
void op_select_busiest(struct op_words *words, const struct op_periods *periods,
		       const struct op_period_row *row);

#endif
