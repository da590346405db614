// SPDX-License-Identifier: GPL-2.0
/* The other names at a function's address. */
#include <stdlib.h>
#include <string.h>

#include "symbols/internal.h"

/* C's aliases are mostly weak; but so is every C++ template and inline function. */
static bool looks_declared(const struct op_table_symbol *entry)
{
	return !entry->symbol.size || GELF_ST_TYPE(entry->info) != STT_FUNC ||
	       strchr(entry->symbol.name, '@') ||
	       (GELF_ST_BIND(entry->info) == STB_WEAK && strncmp(entry->symbol.name, "_Z", 2));
}

void op_add_alias(struct op_table_symbol *entry, const struct op_table_symbol *alias)
{
	size_t length = strcspn(alias->symbol.name, "@");
	struct op_alias *added = op_calloc(1, sizeof(*added) + length + 1);

	added->next = entry->symbol.aliases;
	added->is_declared = looks_declared(entry) || looks_declared(alias);
	memcpy(added->name, alias->symbol.name, length);
	entry->symbol.aliases = added;
}

void op_free_aliases(struct op_table_symbol *entry)
{
	while (entry->symbol.aliases) {
		const struct op_alias *alias = entry->symbol.aliases;

		entry->symbol.aliases = alias->next;
		free((void *)alias);
	}
}
