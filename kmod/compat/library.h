/* SPDX-License-Identifier: GPL-2.0 */
/* Strings and arithmetic. See compat.h. */
#ifndef OPROFILE_COMPAT_LIBRARY_H
#define OPROFILE_COMPAT_LIBRARY_H

#include <linux/math64.h>
#include <linux/string.h>

#if !OP_HAS_STR_HAS_PREFIX
#define str_has_prefix(text, prefix) (strncmp(text, prefix, strlen(prefix)) ? 0 : strlen(prefix))
#endif

/* It is a macro from 6.9. */
#if !OP_HAS_STRSCPY_PAD && !defined(strscpy_pad)
static inline ssize_t strscpy_pad(char *to, const char *from, size_t size)
{
	ssize_t length = strscpy(to, from, size);

	if (length >= 0)
		memset(to + length, 0, size - length);
	return length;
}
#endif

/* Added in 5.1. */
#ifndef DIV64_U64_ROUND_CLOSEST
#define DIV64_U64_ROUND_CLOSEST(dividend, divisor)                  \
	({                                                          \
		u64 op_divisor = (divisor);                         \
		div64_u64((dividend) + op_divisor / 2, op_divisor); \
	})
#endif

#endif
