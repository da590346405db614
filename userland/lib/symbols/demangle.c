// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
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

/* Longer names stay mangled: the demangler needs about a hundred bytes of stack for each byte. */
#define MAX_MANGLED_LENGTH 16384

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

/* The length of "operator<<" or the like at @text, whose brackets do not pair; or 0. */
static size_t operator_length(const char *text)
{
	static const char *const signs[] = { "()", "<=>", "<<=", ">>=", "->*", "<<",
					     ">>", "<=",  ">=",	 "->",	"<",   ">" };
	const size_t length = strlen("operator");

	for (size_t i = 0; !strncmp(text, "operator", length) && i < ARRAY_SIZE(signs); i++) {
		if (!strncmp(text + length, signs[i], strlen(signs[i])))
			return length + strlen(signs[i]);
	}
	return 0;
}

/* Past the bracket that closes the one at @text. Within parentheses, "<" and ">" may compare. */
static const char *skip_brackets(const char *text)
{
	int angles = 0, parentheses = 0;

	do {
		if (!parentheses && operator_length(text)) {
			text += operator_length(text);
			continue;
		}
		parentheses += (*text == '(') - (*text == ')');
		angles += parentheses ? 0 : (*text == '<') - (*text == '>');
		text++;
	} while (*text && (angles > 0 || parentheses > 0));
	return text;
}

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* Brackets that follow no name stay, as in "(anonymous namespace)" and Rust's "<T as U>". */
static void drop_arguments(char *name)
{
	bool follows_name = false;
	char *to = name;

	for (const char *from = name; *from;) {
		size_t length = follows_name ? 0 : operator_length(from);

		if (length) {
			to = (char *)memmove(to, from, length) + length;
			from += length + !strncmp(from + length, " <", 2);
			follows_name = true;
		} else if (follows_name && (*from == '<' || *from == '(')) {
			from = skip_brackets(from);
			from += strncmp(from, " const::", 8) ? 0 : strlen(" const");
		} else {
			follows_name = is_word_character(*from) ||
				       (strchr("]=+-*/%&|^!~,", *from) && to > name);
			*to++ = *from++;
		}
	}
	*to = '\0';
}

static void shorten(char *name)
{
	replace_all(name, "std::__cxx11::", "std::");
	replace_all(name, "std::__1::", "std::");
	replace_all(name, "[abi:cxx11]", "");
	drop_arguments(name);
}

size_t op_stem_length(const char *name)
{
	static const char *const marks[] = { "isra", "constprop",   "part",
					     "cold", "lto_priv",    "localalias",
					     "llvm", "specialized", "__uniq" };

	for (const char *dot = name; *dot && (dot = strchr(dot + 1, '.'));) {
		for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
			size_t length = strlen(marks[i]);

			if (!strncmp(dot + 1, marks[i], length) &&
			    (!dot[1 + length] || dot[1 + length] == '.'))
				return dot - name;
		}
	}
	return strlen(name);
}

char *op_demangle(const char *name, enum op_demangling style)
{
	bool has_parameters = style == OP_DEMANGLE_NORMAL || style == OP_DEMANGLE_SMART;
	const char *suffix = strchrnul(name, '@');
	char *mangled, *plain, *result;

	if (style == OP_DEMANGLE_NONE || name[0] != '_' || (name[1] != 'Z' && name[1] != 'R') ||
	    suffix - name > MAX_MANGLED_LENGTH)
		return op_strdup(name);
	/* Without parameters, the demangler would drop the mark of a compiler's copy. */
	if (!has_parameters && name + op_stem_length(name) < suffix)
		suffix = name + op_stem_length(name);
	mangled = op_format("%.*s", (int)(suffix - name), name);
	plain = cplus_demangle(mangled, DMGL_AUTO | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT |
						(has_parameters ? DMGL_PARAMS : 0));
	if (plain && style == OP_DEMANGLE_SMART)
		simplify(plain);
	if (plain && style == OP_DEMANGLE_SHORT)
		shorten(plain);
	result = op_format("%s%s", plain ?: mangled, suffix);
	free(plain);
	free(mangled);
	return result;
}
