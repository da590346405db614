// SPDX-License-Identifier: GPL-2.0
#include "profile/inlines.h"

#include <stdlib.h>
#include <string.h>

#define MAX_CHAIN 64

void op_inlines_init(struct op_inlines *inlines, const struct op_profile *profile)
{
	inlines->profile = profile;
	inlines->chains = op_calloc(profile->nr_locations, sizeof(*inlines->chains));
}

void op_inlines_free(struct op_inlines *inlines)
{
	for (size_t i = 0; i < inlines->profile->nr_locations; i++)
		free(inlines->chains[i].links);
	free(inlines->chains);
}

const struct op_chain *op_chain_at(struct op_inlines *inlines, uint32_t number)
{
	const struct op_profile *profile = inlines->profile;
	const struct op_location *location = &profile->locations[number];
	struct op_chain *chain = &inlines->chains[number];
	struct op_inlined links[MAX_CHAIN];

	if (chain->length)
		return chain;
	if (profile->functions[location->function].symbol)
		chain->length = op_binary_inlined(profile->images.binaries[location->image],
						  location->address, links, MAX_CHAIN);
	if (!chain->length)
		links[chain->length++] =
			(struct op_inlined){ .line = op_location_line(profile, number) };
	links[chain->length - 1].name = NULL;
	chain->links = memcpy(op_calloc(chain->length, sizeof(*links)), links,
			      chain->length * sizeof(*links));
	return chain;
}
