// SPDX-License-Identifier: GPL-2.0
#include "images/kallsyms.h"

/* Splits "name+0xOFFSET/0xSIZE [owner]". */
bool op_ask_kallsyms(unsigned long address, char *name, struct op_span *span, bool *has_owner)
{
	unsigned long offset;
	char *plus;

	if (!IS_ENABLED(CONFIG_KALLSYMS))
		return false;
	sprint_symbol(name, address);
	plus = strchr(name, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &span->size) != 2 || offset >= span->size)
		return false;
	*has_owner = strchr(plus, '[');
	*plus = '\0';
	span->start = address - offset;
	return true;
}
