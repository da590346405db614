// SPDX-License-Identifier: GPL-2.0
/* The one way in which a name that a user gives matches functions. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "profile/internal.h"

char *op_function_stem(const struct op_profile *profile, uint32_t function,
		       enum op_demangling style)
{
	const struct op_symbol *symbol = profile->functions[function].symbol;
	enum op_image_kind kind = op_function_object(profile, function)->kind;
	char *stem, *name;

	/* Generated and interpreted code have the names that their runtime gave them. */
	if (!symbol || kind == OP_IMAGE_ANON || kind == OP_IMAGE_SCRIPT ||
	    profile->functions[function].is_built_in)
		return op_strdup(op_function_name(profile, function));
	stem = op_format("%.*s", (int)op_stem_length(symbol->name), symbol->name);
	name = op_demangle(stem, style);
	free(stem);
	return name;
}

static void list_spellings(struct op_words *spellings, const struct op_profile *profile,
			   uint32_t function)
{
	const enum op_demangling styles[] = { OP_DEMANGLE_NONE, OP_DEMANGLE_NORMAL,
					      OP_DEMANGLE_SMART, OP_DEMANGLE_NO_PARAMETERS,
					      OP_DEMANGLE_SHORT };
	const struct op_symbol *symbol = profile->functions[function].symbol;
	const char *shown = op_function_name(profile, function), *parameters = strchr(shown, '(');

	op_words_add(spellings, shown);
	if (!symbol) {
		op_words_add(spellings, OP_UNNAMED);
		return;
	}
	op_words_add(spellings, symbol->name);
	for (const struct op_alias *alias = symbol->aliases; alias; alias = alias->next) {
		for (size_t i = 0; i < ARRAY_SIZE(styles); i++)
			op_words_take(spellings, op_demangle(alias->name, styles[i]));
	}
	if (parameters && parameters > shown && parameters[-1] != '.')
		op_words_take(spellings, op_format("%.*s", (int)(parameters - shown), shown));
	for (size_t i = 0; i < ARRAY_SIZE(styles); i++)
		op_words_take(spellings, op_function_stem(profile, function, styles[i]));
}

/* A list is split at commas, which can leave a piece of a C++ name such as "f(char*". */
static bool may_be_glob(const char *name)
{
	int open = 0;

	for (const char *at = name; *at; at++)
		open += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
	return strpbrk(name, "*?[") && (!open || strstr(name, "operator"));
}

static bool matches_glob(const struct op_words *spellings, const char *glob)
{
	for (size_t i = 0; i < spellings->count; i++) {
		if (!fnmatch(glob, spellings->items[i], 0))
			return true;
	}
	return false;
}

bool *op_match_functions(const struct op_profile *profile, const struct op_words *names)
{
	struct op_words *spellings = op_calloc(profile->nr_functions, sizeof(*spellings));
	bool *matches = op_calloc(profile->nr_functions, sizeof(*matches));

	for (size_t i = 0; names->count && i < profile->nr_functions; i++)
		list_spellings(&spellings[i], profile, i);
	for (size_t n = 0; n < names->count; n++) {
		const char *name = names->items[n];
		bool is_glob = may_be_glob(name);

		/* "operator*" and "f(char*)" mean themselves, if there are such functions. */
		for (size_t i = 0; i < profile->nr_functions; i++) {
			if (op_words_have(&spellings[i], name)) {
				matches[i] = true;
				is_glob = false;
			}
		}
		for (size_t i = 0; is_glob && i < profile->nr_functions; i++)
			matches[i] |= matches_glob(&spellings[i], name);
	}
	for (size_t i = 0; i < profile->nr_functions; i++)
		op_words_free(&spellings[i]);
	free(spellings);
	return matches;
}

void op_choose_listed(struct op_profile *profile)
{
	const struct op_options *options = profile->options;
	bool *included = op_match_functions(profile, &options->include_symbols);
	bool *excluded = op_match_functions(profile, &options->exclude_symbols);

	for (size_t i = 0; i < profile->nr_functions; i++)
		profile->functions[i].listed =
			!excluded[i] && (included[i] || !options->include_symbols.count);
	free(included);
	free(excluded);
}
