// SPDX-License-Identifier: GPL-2.0
/*
 * compare-rules FILE ROOT <ADDRESSES: at each instruction, holds the rule that following the
 * code gives against the compiler's own table. An address is in hex, plus one for compact code.
 * With AT_CALLS set, only return addresses are judged, as the frames of callers.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "open-binary.h"
#include "unwind/cfi.h"
#include "unwind/follow.h"
#include "unwind/prologue.h"
#include "unwind/isas.h"

static bool agree(const struct op_rule *table, const struct op_rule *code)
{
	struct op_place link = table->return_address;

	if (link.base == OP_BASE_CFA && code->return_address.base != OP_BASE_CFA) {
		link.base = table->cfa.base;
		link.offset += table->cfa.offset;
	}
	/* Just after a push or before a pop, the return address is in both places. */
	return op_same_place(table->cfa, code->cfa) && (link.where != code->return_address.where ||
							link.base != code->return_address.base ||
							op_same_place(link, code->return_address));
}

int main(int argc, char **argv)
{
	const struct op_search search = { .root = argv[argc - 1] };
	struct op_text text = { 0 };
	struct op_point point = { open_binary(argv[1], &search), .text = &text };
	Elf *elf = op_binary_elf(point.binary);
	Dwarf *dwarf = op_binary_dwarf(point.binary);
	Dwarf_CFI *eh_frame = dwarf_getcfi_elf(elf), *debug_frame = dwarf_getcfi(dwarf);
	unsigned long compared = 0, unknown = 0, differing = 0, other_base = 0;
	struct op_rule table, code;

	point.isa = op_isa_of_elf(elf);
	point.in_call = getenv("AT_CALLS");
	while (scanf("%" SCNx64, &point.resume) == 1) {
		point.compact = point.resume & 1;
		point.resume -= point.compact;
		if ((point.in_call && !point.isa->follows_call(&point)) ||
		    (op_rule_from_cfi(&point, debug_frame, &table) ?:
			     op_rule_from_cfi(&point, eh_frame, &table)) != OP_FOUND_RULE)
			continue;
		if (!op_rule_from_code(&point, &code) && !op_rule_from_prologue(&point, &code)) {
			fprintf(stderr, "%" PRIx64 ": unknown\n", point.resume);
			unknown++;
		} else if (table.cfa.base != code.cfa.base) {
			/* Right only while the frame has not grown. */
			other_base += code.cfa.base == point.isa->sp;
		} else if (++compared && !agree(&table, &code)) {
			fprintf(stderr, "%" PRIx64 ": table %d %d, code %d %d\n", point.resume,
				table.cfa.offset, table.return_address.offset, code.cfa.offset,
				code.return_address.offset);
			differing++;
		}
	}
	printf("%lu compared, %lu differing, %lu unknown, %lu by sp\n", compared, differing,
	       unknown, other_base);
	return 0;
}
