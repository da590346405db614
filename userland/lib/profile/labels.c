// SPDX-License-Identifier: GPL-2.0
#include "profile/labels.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/dates.h"

static const char *next_line(const char *line)
{
	line = strchrnul(line, '\n');
	return line + !!*line;
}

#define for_each_line(line, labels) for (const char *line = (labels); *line; line = next_line(line))

/* The first line that begins with those bytes of @text, or NULL. */
static const char *find_line(const char *labels, const char *text, size_t length)
{
	for_each_line(line, labels)
	{
		if (!strncmp(line, text, length))
			return line;
	}
	return NULL;
}

char *op_labels_of(const struct op_run *run)
{
	char *all = op_format("%s\nhost=%.*s\nmachine=%.*s\n", run->labels,
			      (int)strcspn(run->host, "\n"), run->host,
			      (int)strcspn(run->machine, "\n"), run->machine);
	char *labels = op_calloc(strlen(all) + 1, 1), *end = labels;
	size_t count = 0;

	for_each_line(line, all)
	{
		size_t key = strcspn(line, "=\n");

		if (count++ == OP_MAX_LABELS)
			break;
		if (key && line[key] == '=' && line[key + 1] != '\n' &&
		    find_line(all, line, key + 1) == line)
			end = mempcpy(end, line, next_line(line) - line);
	}
	free(all);
	return labels;
}

char *op_label_value(const char *labels, const char *key)
{
	char *start = op_format("%s=", key);
	const char *line = find_line(labels, start, strlen(start));
	const char *value = line ? line + strlen(start) : "";

	free(start);
	return op_format("%.*s", (int)strcspn(value, "\n"), value);
}

char *op_name_value(const char *labels, const char *key)
{
	char *value = op_label_value(labels, key);

	if (*value)
		return value;
	free(value);
	return op_strdup("(none)");
}

char *op_compare_labels(const char *labels, const char *others, bool shared)
{
	char *chosen = op_calloc(strlen(labels) + 1, 1), *end = chosen;

	for_each_line(line, labels)
	{
		size_t length = next_line(line) - line;

		if (!!find_line(others, line, length) == shared)
			end = mempcpy(end, line, length);
	}
	return chosen;
}

void op_list_labels(struct op_words *words, const char *labels)
{
	for_each_line(line, labels)
		op_words_take(words, op_format("%.*s", (int)strcspn(line, "\n"), line));
}

void op_filter_init(struct op_filter *filter, const struct op_specification *specification)
{
	const struct op_words *since = &specification->values[OP_TAG_SINCE];
	const struct op_words *until = &specification->values[OP_TAG_UNTIL];

	*filter = (struct op_filter){ .until = INT64_MAX,
				      .labels = &specification->values[OP_TAG_LABEL],
				      .has_dates = since->count || until->count };
	if (since->count)
		op_parse_date(since->items[0], false, &filter->since);
	if (until->count)
		op_parse_date(until->items[0], true, &filter->until);
}

/* Whether the label has any of the values that are given for the key of @word. */
static bool has_wanted_value(const struct op_words *wanted, const char *word, const char *labels)
{
	size_t length = strcspn(word, "=");
	char *key = op_format("%.*s", (int)length, word), *value = op_label_value(labels, key);
	bool matches = false;

	for (size_t i = 0; i < wanted->count; i++) {
		const char *pattern = wanted->items[i];

		if (!strncmp(pattern, word, length + 1))
			matches |= !strcmp(pattern + length + 1, value) ||
				   (*value && !fnmatch(pattern + length + 1, value, 0));
	}
	free(value);
	free(key);
	return matches;
}

static bool admits_labels(const struct op_words *wanted, const struct op_run *run)
{
	char *labels = wanted->count ? op_labels_of(run) : NULL;
	bool admits = true;

	for (size_t i = 0; admits && i < wanted->count; i++)
		admits = has_wanted_value(wanted, wanted->items[i], labels);
	free(labels);
	return admits;
}

bool op_filter_admits(struct op_filter *filter, const struct op_run *run)
{
	int64_t date = op_run_date(run);
	int64_t latest_named = filter->until == INT64_MAX ? filter->since : filter->until;

	if (!admits_labels(filter->labels, run))
		return false;
	/* Unless 1970 is what was asked for, such a profile may be of any day. */
	if (filter->has_dates &&
	    (!date || (date < OP_EARLIEST_DATE && latest_named >= OP_EARLIEST_DATE))) {
		filter->nr_undated++;
		return false;
	}
	return date >= filter->since && date < filter->until;
}
