// SPDX-License-Identifier: GPL-2.0
/* The interpreter's texts and strings of bytes. */
#include "images/cookie.h"
#include "sample/python_memory.h"
#include "user_pages.h"

/* Names that differ do so near their ends, as a rule. */
#define IDENTIFYING_BYTES 64

static noinline bool is_readable(struct op_python_memory *memory, unsigned long address)
{
	unsigned int i = min_t(unsigned int, memory->nr_ranges, OP_PYTHON_RANGES);
	const struct op_region *region;

	while (i--) {
		if (address - memory->ranges[i].start < memory->ranges[i].size)
			return true;
	}
	region = op_find_region(memory->space, address);
	memory->was_absent |= region->kind == OP_REGION_BUSY;
	/* Some code objects are constants, and a linker may put those among the instructions. */
	if (!(region->kind == OP_REGION_CODE && region->cookie == memory->image) &&
	    !op_region_is_readable(region))
		return false;
	memory->ranges[memory->nr_ranges++ % OP_PYTHON_RANGES] =
		(struct op_span){ region->start, region->size };
	return true;
}

/* An allocator may keep a tag in a pointer's top byte. The CPU ignores it, but tables do not. */
bool op_python_check_page(struct op_python_memory *memory, unsigned long address)
{
	unsigned long untagged = untagged_addr(address);

	if (untagged >= op_user_limit())
		return false;
	if (!(OP_TABLES_BEFORE_VMA && op_is_data_page(memory->space->mm, untagged)) &&
	    !is_readable(memory, untagged))
		return false;
	memory->pages[(address >> PAGE_SHIFT) % OP_PYTHON_PAGES] = address | ~PAGE_MASK;
	return true;
}

unsigned long op_python_read_after_fault(struct op_python_memory *memory, unsigned long at,
					 size_t size)
{
	union {
		u8 byte;
		u32 narrow;
		unsigned long wide;
	} value;

	if (!op_read_after_fault(memory->space, &value, untagged_addr(at), size)) {
		memory->failed = true;
		memory->was_absent = true;
		return 0;
	}
	return size == sizeof(u8) ? value.byte : size == sizeof(u32) ? value.narrow : value.wide;
}

static __always_inline bool check_read(struct op_python_memory *memory, unsigned long at)
{
	if (likely(op_python_may_read(memory, at)))
		return true;
	memory->failed = true;
	return false;
}

noinline u8 op_python_u8(struct op_python_memory *memory, unsigned long at)
{
	return check_read(memory, at) ? op_python_get(memory, u8, at) : 0;
}

noinline u32 op_python_u32(struct op_python_memory *memory, unsigned long at)
{
	return check_read(memory, at) ? op_python_get(memory, u32, at) : 0;
}

noinline unsigned long op_python_word(struct op_python_memory *memory, unsigned long at)
{
	if (IS_ENABLED(CONFIG_COMPAT) && unlikely(memory->narrow))
		return op_python_u32(memory, at);
	return check_read(memory, at) ? op_python_get(memory, unsigned long, at) : 0;
}

static size_t copy(struct op_python_memory *memory, u8 *to, unsigned long from, size_t size)
{
	size_t done, piece;

	for (done = 0; done < size && !memory->failed; done += piece) {
		piece = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(from + done));
		if (!op_python_may_read(memory, from + done)) {
			memory->failed = true;
		} else if (!op_read_user_page(memory->space, to + done, untagged_addr(from + done),
					      piece)) {
			memory->failed = true;
			memory->was_absent = true;
		}
	}
	return memory->failed ? 0 : size;
}

bool op_python_copy_object(struct op_python_object *object, unsigned long *to, size_t size)
{
	op_note_fault(object->memory->space, untagged_addr(object->address));
	object->copy = (u8 *)to;
	return copy(object->memory, (u8 *)to, object->address, size);
}

/* As much of a text's end as fits in @room. */
static __always_inline struct op_span find_end(struct op_python_memory *memory, size_t room,
					       unsigned long text, u16 *width)
{
	const struct op_python_layout *layout = memory->layout;
	unsigned long length = op_python_word(memory, text + layout->text_length), kept;
	u8 state = op_python_u8(memory, text + layout->text_state);

	*width = state >> layout->text_width_shift & 7;
	if (!is_power_of_2(*width)) {
		memory->failed = true;
		return (struct op_span){};
	}
	kept = min_t(unsigned long, length, room >> ilog2(*width));
	text += state & layout->text_short_flag ? layout->text_short_data : layout->text_data;
	return (struct op_span){ text + (length - kept) * *width, kept * *width };
}

size_t op_python_copy_text(struct op_python_memory *memory, void *to, size_t room,
			   unsigned long text, u16 *width)
{
	struct op_span end = find_end(memory, room, text, width);

	return copy(memory, to, end.start, end.size);
}

size_t op_python_copy_bytes(struct op_python_memory *memory, void *to, size_t room,
			    unsigned long bytes)
{
	unsigned long length = op_python_word(memory, bytes + memory->layout->bytes_length);

	return copy(memory, to, bytes + memory->layout->bytes_data,
		    min_t(unsigned long, length, room));
}

/* By whole words. The few bytes that this takes in on either side last as long as the text. */
u64 op_python_hash_text(struct op_python_memory *memory, unsigned long text)
{
	unsigned long kept[IDENTIFYING_BYTES / sizeof(long) + 1];
	struct op_python_object words;
	unsigned int at;
	u16 width;
	struct op_span end = find_end(memory, IDENTIFYING_BYTES, text, &width);
	unsigned int before = end.start % sizeof(long);
	u64 hash = end.size;

	if (!end.size)
		return 0;
	if (!op_python_open(&words, memory, end.start - before, before + end.size) ||
	    (op_python_is_untouched(&words) &&
	     !op_python_copy_object(&words, kept, ALIGN(before + end.size, sizeof(long))))) {
		memory->failed = true;
		return 0;
	}
	for (at = 0; at < before + end.size; at += sizeof(long))
		hash = op_mix(hash, op_field_long(&words, at));
	return hash;
}
