// SPDX-License-Identifier: GPL-2.0
/* Long lists of numbers, which as JSON would make most of the page. */
#include <stdlib.h>
#include <zlib.h>

#include "page/internal.h"

/* No library that the tools link with has this. The padding is left off, as atob() allows. */
static char *to_base64(const uint8_t *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	size_t length = size / 3 * 4 + (size % 3 ? size % 3 + 1 : 0);
	char *text = op_calloc(length + 1, 1);

	for (size_t i = 0; i < length; i++) {
		size_t at = i / 4 * 3 + i % 4 * 6 / 8;
		unsigned int pair = bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0);

		text[i] = digits[pair >> (10 - i % 4 * 6 % 8) & 63];
	}
	return text;
}

void op_write_packed(struct op_json *json, const char *key, struct op_message *numbers)
{
	uLongf size = compressBound(numbers->size);
	uint8_t *deflated = op_calloc(size, 1);
	char *text;

	if (compress(deflated, &size, numbers->bytes, numbers->size) != Z_OK)
		op_die("out of memory");
	text = to_base64(deflated, size);
	op_json_text(json, key, text);
	free(text);
	free(deflated);
	free(numbers->bytes);
	*numbers = (struct op_message){ 0 };
}

void op_pack_stack(struct op_stack_packer *packer, const uint32_t *frames, size_t length)
{
	size_t shared = 0;

	while (shared < length && shared < packer->length &&
	       frames[shared] == packer->frames[shared])
		shared++;
	op_put_varint(&packer->numbers, shared);
	op_put_varint(&packer->numbers, length - shared);
	for (size_t i = shared; i < length; i++) {
		op_put_varint(&packer->numbers, frames[i]);
		packer->frames[i] = frames[i];
	}
	packer->length = length;
}
