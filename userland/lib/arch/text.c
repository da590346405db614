// SPDX-License-Identifier: GPL-2.0
#include "arch/text.h"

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

size_t op_match_sequence(const uint8_t *bytes, size_t available,
			 const struct op_sequence *sequences)
{
	for (const struct op_sequence *s = sequences; s && s->size; s++) {
		if (available >= s->size && !memcmp(bytes, s->bytes, s->size))
			return s->size;
	}
	return 0;
}

bool op_resumes_with(const struct op_point *point, const struct op_sequence *sequences)
{
	size_t available;
	const uint8_t *bytes = op_text_at(point, point->resume, &available);

	return bytes && op_match_sequence(bytes, available, sequences);
}
