/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads an interpreter's objects, which may hold anything. Page faults must be disabled.
 * A read that fails gives 0 and sets "failed", so callers need check only once in a while.
 */
#ifndef OPROFILE_SAMPLE_PYTHON_MEMORY_H
#define OPROFILE_SAMPLE_PYTHON_MEMORY_H

#include <linux/uaccess.h>

#include "oprofilefs/python.h"
#include "sample/user_memory.h"

#define OP_PYTHON_PAGES 64
#define OP_PYTHON_RANGES 4

struct op_python_memory {
	struct op_address_space *space;
	const struct op_python_layout *layout;
	/* The cookie of the interpreter's file. */
	u64 image;
	bool narrow;
	bool failed;
	/* A read failed for want of a page or a lock, and not for a pointer to nowhere. */
	bool was_absent;
	/* How much of a frame, and of a code object, holds the fields that are read. */
	unsigned int frame_size;
	unsigned int code_size;
	/* The last addresses of pages that this sample has found to be ordinary memory. */
	unsigned long pages[OP_PYTHON_PAGES];
	/* The latest mappings that it has found to be so. Objects are spread over a few large ones. */
	struct op_span ranges[OP_PYTHON_RANGES];
	unsigned int nr_ranges;
};

static inline void op_python_forget_failure(struct op_python_memory *memory)
{
	memory->failed = false;
	memory->was_absent = false;
}

static inline void op_python_memory_begin(struct op_python_memory *memory,
					  struct op_address_space *space,
					  const struct op_python_layout *layout, u64 image)
{
	memory->space = space;
	memory->layout = layout;
	memory->image = image;
	memory->narrow = layout->word_size < sizeof(long);
	op_python_forget_failure(memory);
	memory->frame_size = max(max(layout->frame_caller, layout->frame_code),
				 max(layout->frame_position, layout->frame_kind)) +
			     layout->word_size;
	memory->code_size =
		max3(max3(layout->object_type, layout->code_length, layout->code_first_line),
		     max3(layout->code_name, layout->code_file, layout->code_lines),
		     (int)layout->code_flags) +
		layout->word_size;
	memset(memory->pages, 0, sizeof(memory->pages));
	memory->nr_ranges = 0;
}

bool op_python_check_page(struct op_python_memory *memory, unsigned long address);

static __always_inline bool op_python_may_read(struct op_python_memory *memory,
					       unsigned long address)
{
	return likely(memory->pages[(address >> PAGE_SHIFT) % OP_PYTHON_PAGES] ==
		      (address | ~PAGE_MASK)) ||
	       op_python_check_page(memory, address);
}

unsigned long op_python_read_after_fault(struct op_python_memory *memory, unsigned long at,
					 size_t size);

/* For an address that op_python_may_read() has passed. Aligning it takes it to no other page. */
#define op_python_get(memory, type, address)                                               \
	({                                                                                 \
		unsigned long aligned = (address) & ~(sizeof(type) - 1);                   \
		type value;                                                                \
		if (unlikely(op_get_checked_user(value, (type __user *)aligned)))          \
			value = op_python_read_after_fault(memory, aligned, sizeof(type)); \
		value;                                                                     \
	})

u8 op_python_u8(struct op_python_memory *memory, unsigned long at);
u32 op_python_u32(struct op_python_memory *memory, unsigned long at);
/* As wide as the interpreter's pointers. */
unsigned long op_python_word(struct op_python_memory *memory, unsigned long at);

/* For the fields of an object, which are cheaper to check all at once. */
struct op_python_object {
	struct op_python_memory *memory;
	unsigned long address;
	bool narrow;
	/* Where its fields are read instead, or NULL. */
	const u8 *copy;
};

/* @size is less than a page. No field may be read unless this gives true. */
static __always_inline bool op_python_open(struct op_python_object *object,
					   struct op_python_memory *memory, unsigned long address,
					   unsigned int size)
{
	object->narrow = IS_ENABLED(CONFIG_COMPAT) && memory->narrow;
	object->address = address;
	object->memory = memory;
	object->copy = NULL;
	return op_python_may_read(memory, address) &&
	       (likely(offset_in_page(address) + size <= PAGE_SIZE) ||
		op_python_may_read(memory, address + size - 1));
}

/*
 * A forked worker never touches most of what it inherits, so each read of that would fault, at
 * each sample. Such an object is worth copying.
 */
static __always_inline bool op_python_is_untouched(const struct op_python_object *object)
{
	u8 __maybe_unused byte;

	return op_get_checked_user(byte, (u8 __user *)object->address);
}

/* For an untouched object, whose fields are then read from @to. */
bool op_python_copy_object(struct op_python_object *object, unsigned long *to, size_t size);

#define OP_DEFINE_FIELD_READ(name, type)                                                       \
	static __always_inline type name(struct op_python_object *object, unsigned int offset) \
	{                                                                                      \
		if (object->copy)                                                              \
			return ((const type *)object->copy)[offset / sizeof(type)];            \
		return op_python_get(object->memory, type, object->address + offset);          \
	}

OP_DEFINE_FIELD_READ(op_field_u8, u8)
OP_DEFINE_FIELD_READ(op_field_u32, u32)
OP_DEFINE_FIELD_READ(op_field_long, unsigned long)

static __always_inline unsigned long op_field_word(struct op_python_object *object,
						   unsigned int offset)
{
	return unlikely(object->narrow) ? op_field_u32(object, offset) :
					  op_field_long(object, offset);
}

/* Copies as much of a text's end as fits in @room, and returns the number of bytes. */
size_t op_python_copy_text(struct op_python_memory *memory, void *to, size_t room,
			   unsigned long text, u16 *width);
/* The same for the start of a string of bytes. */
size_t op_python_copy_bytes(struct op_python_memory *memory, void *to, size_t room,
			    unsigned long bytes);
u64 op_python_hash_text(struct op_python_memory *memory, unsigned long text);

/* A number that differs between texts, even if one has taken the other's address. */
static __always_inline u64 op_python_text_identity(struct op_python_memory *memory,
						   unsigned long text)
{
	unsigned long hash = op_python_word(memory, text + memory->layout->text_hash);

	return likely(hash != (memory->narrow ? U32_MAX : ULONG_MAX)) ?
		       hash :
		       op_python_hash_text(memory, text);
}

#endif
