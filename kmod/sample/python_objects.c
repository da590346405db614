// SPDX-License-Identifier: GPL-2.0
/* A text's hash differs from process to process, so keys are searched in order. */
#include "sample/python_objects.h"

#define MAX_ATTRIBUTES 64
#define MAX_DICT_KEYS 256

bool op_is_python_type(struct op_python_memory *memory, unsigned long type, unsigned long original)
{
	unsigned long name;

	if (type == original)
		return true;
	name = op_python_word(memory, type + memory->layout->type_name);
	return name && name == op_python_word(memory, original + memory->layout->type_name);
}

static bool text_is(struct op_python_memory *memory, unsigned long text, const char *name)
{
	unsigned long at = text + memory->layout->text_short_data;

	if (op_python_word(memory, text + memory->layout->text_length) != strlen(name))
		return false;
	while (*name && op_python_u8(memory, at++) == *name)
		name++;
	return !*name;
}

/* A table of keys holds indices, as wide as its size needs, and then its entries. */
static unsigned long index_bytes(struct op_python_memory *memory, unsigned long keys)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long size;

	if (layout->keys_index_size)
		return BIT(op_python_u8(memory, keys + layout->keys_index_size) % BITS_PER_LONG);
	size = op_python_word(memory, keys + layout->word_size);
	return size * (size <= U8_MAX ? sizeof(u8) : size <= U16_MAX ? sizeof(u16) : sizeof(u32));
}

/* An entry is perhaps a hash, then a key and a value. Instances share keys, and keep @values apart. */
static unsigned long find_cell(struct op_python_memory *memory, unsigned long keys,
			       unsigned long values, const char *name, unsigned long limit)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long count = op_python_word(memory, keys + layout->keys_count), i;
	bool has_hashes = !layout->keys_kind || !op_python_u8(memory, keys + layout->keys_kind);
	unsigned long word = layout->word_size;
	unsigned long at =
		keys + layout->keys_indices + index_bytes(memory, keys) + has_hashes * word;

	for (i = 0; i < min(count, limit) && !memory->failed; i++, at += (2 + has_hashes) * word) {
		unsigned long key = op_python_word(memory, at);

		if (key && text_is(memory, key, name))
			return values ? values + layout->values_items + i * word : at + word;
	}
	return 0;
}

static unsigned long find_in_dict(struct op_python_memory *memory, unsigned long dict,
				  const char *name, unsigned long limit)
{
	return find_cell(memory, op_python_word(memory, dict + memory->layout->dict_keys),
			 op_python_word(memory, dict + memory->layout->dict_values), name, limit);
}

unsigned long op_dict_item(struct op_python_memory *memory, unsigned long dict, const char *name)
{
	unsigned long cell = find_in_dict(memory, dict, name, MAX_DICT_KEYS);

	return cell ? op_python_word(memory, cell) : 0;
}

/* From 3.11, an instance has no dictionary until one is asked for. */
unsigned long op_attribute_cell(struct op_python_memory *memory, unsigned long object,
				const char *name)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long type = op_object_type(memory, object), dict, values;

	if (layout->object_dict)
		dict = object - layout->object_dict;
	else
		dict = object + op_python_word(memory, type + layout->type_dict_offset);
	dict = op_python_word(memory, dict);
	if (dict && !(dict & 1))
		return find_in_dict(memory, dict, name, MAX_ATTRIBUTES);
	/* 3.12 keeps the values' address, less one, in the dictionary's place. */
	if (dict)
		values = dict + 1;
	else if (layout->object_values)
		values = op_python_word(memory, object - layout->object_values);
	else
		values = object + op_python_word(memory, type + layout->type_size);
	if (!values)
		return 0;
	return find_cell(memory, op_python_word(memory, type + layout->type_keys), values, name,
			 MAX_ATTRIBUTES);
}
