// SPDX-License-Identifier: GPL-2.0
#include "profile/dates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The same for every date of a command, so that since:X and until:X leave no gap. */
static time_t now(void)
{
	static time_t first;

	if (!first)
		first = time(NULL);
	return first;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " ,");
}

/* What follows @word, or NULL. */
static const char *skip_word(const char *text, const char *word)
{
	return strncasecmp(text, word, strlen(word)) ? NULL : skip_blanks(text + strlen(word));
}

/* "90m", "2 hours ago". */
static bool parse_age(const char *text, int64_t *date)
{
	static const struct {
		const char *name;
		int seconds;
	} units[] = { { "seconds", 1 },	 { "secs", 1 },	  { "minutes", 60 }, { "mins", 60 },
		      { "hours", 3600 }, { "hrs", 3600 }, { "days", 86400 }, { "weeks", 604800 } };
	char *rest;
	unsigned long count = strtoul(text, &rest, 10);
	const char *unit = skip_blanks(rest);
	size_t length = strcspn(unit, " ");
	const char *end = skip_blanks(unit + length);

	if (!isdigit((unsigned char)*text) || count > 1000000 || !length ||
	    *(skip_word(end, "ago") ?: end))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncasecmp(unit, units[i].name, length)) {
			*date = now() - (int64_t)count * units[i].seconds;
			return true;
		}
	}
	return false;
}

/* mktime() would take 30 February for a day in March. */
static bool exists(struct tm day)
{
	int wanted = day.tm_mday;

	return day.tm_year >= 70 && timegm(&day) != -1 && day.tm_mday == wanted;
}

/* A day with no year, or a weekday, is the latest that is not in the future. */
static const char *take_day(const char *text, const struct tm *today, struct tm *day)
{
	static const char *const formats[] = { "%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%b %d, %Y",
					       "%b %d %Y", "%d %b",    "%b %d" };
	const char *rest, *weekday = skip_word(text, "last");
	struct tm named = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*day = *today;
		rest = strptime(text, formats[i], day);
		/* In "7 Jan 14:00", 14 is no year. */
		if (!rest || day->tm_year < 70)
			continue;
		if (!strchr(formats[i], 'Y'))
			day->tm_year -= day->tm_mon * 32 + day->tm_mday >
					today->tm_mon * 32 + today->tm_mday;
		return exists(*day) ? rest : NULL;
	}
	*day = *today;
	rest = strptime(weekday ?: text, "%a", &named);
	if (rest) {
		day->tm_mday -= (today->tm_wday - named.tm_wday + 7) % 7 ?: weekday ? 7 : 0;
		return rest;
	}
	rest = skip_word(text, "yesterday");
	day->tm_mday -= !!rest;
	return rest ?: skip_word(text, "today") ?: text;
}

/* "Z", "UTC", "+01", "+0100" or "+01:00". */
static bool parse_zone(const char *text, long *offset)
{
	struct tm zone = { 0 };
	const char *rest;

	*offset = 0;
	if (!strcasecmp(text, "Z") || !strcasecmp(text, "UTC") || !strcasecmp(text, "GMT"))
		return true;
	if (*text != '+' && *text != '-')
		return false;
	rest = strptime(text + 1, "%H", &zone);
	if (rest && *rest)
		rest = strptime(rest + (*rest == ':'), "%M", &zone);
	*offset = (zone.tm_hour * 3600 + zone.tm_min * 60) * (*text == '-' ? -1 : 1);
	return rest && !*rest;
}

static const char *take_time(const char *text, struct tm *day)
{
	static const char *const formats[] = { "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M" };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tm clock = { 0 };
		const char *rest =
			strptime(text + (toupper((unsigned char)*text) == 'T'), formats[i], &clock);

		if (!rest)
			continue;
		day->tm_hour = clock.tm_hour;
		day->tm_min = clock.tm_min;
		day->tm_sec = clock.tm_sec;
		return skip_blanks(rest);
	}
	return NULL;
}

bool op_parse_date(const char *text, bool is_end, int64_t *date)
{
	const char *rest, *after_time;
	time_t instant = now();
	struct tm today, day;
	uint64_t seconds;
	long offset = 0;

	*date = instant;
	if (*text == '@') {
		if (!op_parse_number(text + 1, &seconds) || seconds > INT64_MAX)
			return false;
		*date = seconds;
		return true;
	}
	if (!strcasecmp(text, "now") || parse_age(text, date))
		return true;
	localtime_r(&instant, &today);
	today.tm_hour = today.tm_min = today.tm_sec = 0;
	today.tm_isdst = -1;
	rest = take_day(text, &today, &day);
	after_time = rest ? take_time(skip_blanks(rest), &day) : NULL;
	if (!rest || (rest == text && !after_time))
		return false;
	day.tm_mday += is_end && !after_time;
	rest = after_time ?: skip_blanks(rest);
	if (*rest && !parse_zone(rest, &offset))
		return false;
	instant = *rest ? timegm(&day) : mktime(&day);
	*date = (int64_t)instant - offset;
	return instant != -1;
}

char *op_format_date(const char *format, int64_t date)
{
	time_t instant = date;
	char text[64] = "";
	struct tm local;

	if (instant == date && localtime_r(&instant, &local))
		strftime(text, sizeof(text), format, &local);
	return op_strdup(text);
}
