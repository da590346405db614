// SPDX-License-Identifier: GPL-2.0
/* A report is preceded by its few largest warnings, so that they get read. */
#include <stdlib.h>

#include "profile/internal.h"

#define MAX_SHOWN 4

void op_add_warning(struct op_profile *profile, double share, const char *text)
{
	struct op_quality *quality = &profile->quality;
	size_t order = quality->nr_pending;

	*op_append(quality->pending, quality->nr_pending) =
		(struct op_warning){ op_strdup(text), share, order };
}

static int largest_first(const void *left, const void *right)
{
	const struct op_warning *a = left, *b = right;

	return (a->share < b->share) - (a->share > b->share) ?: op_compare(a->order, b->order);
}

void op_flush_warnings(struct op_profile *profile)
{
	struct op_quality *quality = &profile->quality;
	size_t count = quality->nr_pending;
	/* A line that says "1 more" would save nothing. */
	size_t nr_shown = profile->search.verbose || count <= MAX_SHOWN + 1 ? count : MAX_SHOWN;

	if (count)
		qsort(quality->pending, count, sizeof(*quality->pending), largest_first);
	for (size_t i = 0; i < nr_shown && !profile->options->quiet; i++)
		op_warn("%s", quality->pending[i].text);
	if (nr_shown < count && !profile->options->quiet)
		op_warn("%zu smaller warnings are left out: --verbose shows them.",
			count - nr_shown);
	for (size_t i = 0; i < count; i++)
		free(quality->pending[i].text);
	free(quality->pending);
	quality->pending = NULL;
	quality->nr_pending = 0;
}
