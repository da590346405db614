// SPDX-License-Identifier: GPL-2.0
#include "unwind/arch/text.h"

#include <string.h>

bool op_open_segment(const struct op_point *point, uint64_t address)
{
	struct op_text *text = point->text;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(op_binary_elf(point->binary), i, &segment); i++) {
		if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz)
			continue;
		text->start = segment.p_vaddr;
		text->bytes = op_binary_bytes(point->binary, text->start, &text->size);
		if (!text->bytes)
			text->size = 0;
		break;
	}
	return address - text->start < text->size;
}

const uint8_t *op_bytes_before(const struct op_point *point, size_t count)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume - count, &available);

	return bytes && available >= count ? bytes : NULL;
}

bool op_resumes_with(const struct op_point *point, const struct op_sequence *sequences)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume, &available);

	for (const struct op_sequence *s = sequences; bytes && s && s->size; s++) {
		if (available >= s->size && !memcmp(bytes, s->bytes, s->size))
			return true;
	}
	return false;
}
