// SPDX-License-Identifier: GPL-2.0
/*
 * Most aliases were given by a function's author. But a linker can also fold functions that
 * have the same instructions, and leaves no sign of that but their names.
 */
#include <stdlib.h>
#include <string.h>

#include "symbols/binary.h"

/* Without the version, the leading underscores and the mark of a compiler's copy. */
static char *bare_name(const char *name)
{
	char *unversioned = op_format("%.*s", (int)strcspn(name, "@"), name), *plain;

	unversioned[op_stem_length(unversioned)] = '\0';
	/* A constructor's two symbols demangle alike. */
	plain = op_demangle(unversioned, OP_DEMANGLE_NORMAL);
	free(unversioned);
	return memmove(plain, plain + strspn(plain, "_"), strlen(plain + strspn(plain, "_")) + 1);
}

/* As "__libc_malloc" is of "malloc". */
static bool is_private_name(const char *name, const char *bare, const char *public_name)
{
	return *name == '_' && name[1] != 'Z' && strstr(bare, public_name);
}

bool op_may_be_folded(const struct op_symbol *symbol, const struct op_alias *alias)
{
	char *first, *second;
	bool are_one;

	if (alias->is_declared)
		return false;
	first = bare_name(symbol->name);
	second = bare_name(alias->name);
	are_one = !strcmp(first, second) || is_private_name(symbol->name, first, second) ||
		  is_private_name(alias->name, second, first);
	free(first);
	free(second);
	return !are_one;
}
