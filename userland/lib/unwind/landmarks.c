// SPDX-License-Identifier: GPL-2.0
#include "unwind/landmarks.h"

#include <string.h>

#define MAX_SIGNAL_RETURN 9
#define MAX_START_CODE 96

bool op_is_signal_return(const struct op_point *point)
{
	return op_resumes_with(point, point->machine->signal_returns);
}

bool op_is_inside_signal_return(const struct op_point *point)
{
	struct op_point start = *point;

	while (!point->in_call && point->resume - --start.resume <= MAX_SIGNAL_RETURN) {
		if (op_is_signal_return(&start))
			return true;
	}
	return false;
}

bool op_is_start_code(const struct op_point *point)
{
	uint64_t address = op_point_address(point), entry;
	const struct op_symbol *symbol;
	GElf_Ehdr header;

	if (point->in_call && op_resumes_with(point, point->machine->thread_exits))
		return true;
	if (!gelf_getehdr(op_binary_elf(point->binary), &header))
		return false;
	entry = point->machine->has_thumb ? header.e_entry & ~1ULL : header.e_entry;
	if (!entry || address - entry >= MAX_START_CODE)
		return false;
	symbol = op_binary_symbol(point->binary, address);
	return !symbol || strstr(symbol->name, "_start");
}
