// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

/* Without this, libiberty.h declares a basename() that clashes with libc's. */
#define HAVE_DECL_BASENAME 1
/* Debian gives libiberty's headers a folder; Red Hat does not. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#undef ARRAY_SIZE

#include "symbols/binary.h"

static void replace_all(char *text, const char *from, const char *to)
{
	for (char *at = text; (at = strstr(at, from)); at += strlen(to)) {
		memmove(at + strlen(to), at + strlen(from), strlen(at + strlen(from)) + 1);
		memcpy(at, to, strlen(to));
	}
}

/* Removes each last template argument that starts with @start. */
static void drop_last_argument(char *text, const char *start)
{
	for (char *at = text; (at = strstr(at, start));) {
		char *end = at + strlen(start);
		int depth = 1;

		for (; *end && depth; end++)
			depth += (*end == '<') - (*end == '>');
		if (!strncmp(end, " >", 2)) {
			end += at == text || at[-1] != '>';
			memmove(at, end, strlen(end) + 1);
		} else {
			at++;
		}
	}
}

/* Spells the standard library's types as people write them. No replacement is longer. */
static void simplify(char *name)
{
	/* In the order in which they become the last argument. */
	static const char *const defaults[] = {
		", std::allocator<", ", std::char_traits<", ", std::less<",
		", std::equal_to<",  ", std::hash<",	    ", std::default_delete<",
	};

	replace_all(name, "std::__cxx11::", "std::");
	replace_all(name, "std::__1::", "std::");
	replace_all(name, "[abi:cxx11]", "");
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		drop_last_argument(name, defaults[i]);
	replace_all(name, "std::basic_string<char>", "std::string");
	replace_all(name, "std::basic_ostream<char>", "std::ostream");
	replace_all(name, "std::basic_istream<char>", "std::istream");
	replace_all(name, "std::string >", "std::string>");
	replace_all(name, "std::", "");
}

char *op_demangle(const char *name, enum op_demangling style)
{
	const char *suffix = strchrnul(name, '@');
	char *mangled, *plain, *result;

	if (style == OP_DEMANGLE_NONE || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return op_strdup(name);
	mangled = op_format("%.*s", (int)(suffix - name), name);
	plain = cplus_demangle(mangled, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	if (plain && style == OP_DEMANGLE_SMART)
		simplify(plain);
	result = op_format("%s%s", plain ?: mangled, suffix);
	free(plain);
	free(mangled);
	return result;
}
