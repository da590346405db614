/* SPDX-License-Identifier: GPL-2.0 */
/* Python's types, dictionaries and attributes. Each search is bounded, and gives 0 if it fails. */
#ifndef OPROFILE_SAMPLE_PYTHON_OBJECTS_H
#define OPROFILE_SAMPLE_PYTHON_OBJECTS_H

#include "sample/python_memory.h"

static inline unsigned long op_object_type(struct op_python_memory *memory, unsigned long object)
{
	return op_python_word(memory, object + memory->layout->object_type);
}

/* What a module, a weak reference or a wrapper holds; or a task's event loop. */
static inline unsigned long op_object_first_field(struct op_python_memory *memory,
						  unsigned long object)
{
	return op_python_word(memory,
			      object + memory->layout->object_type + memory->layout->word_size);
}

/* Whether @type is the interpreter's @original, or the copy that a linker put in the program. */
bool op_is_python_type(struct op_python_memory *memory, unsigned long type, unsigned long original);

/* The value of the key @name, which is ASCII. Too slow for an interrupt. */
unsigned long op_dict_item(struct op_python_memory *memory, unsigned long dict, const char *name);
/* The address of the pointer to an attribute, if it is among the instance's first few dozen. */
unsigned long op_attribute_cell(struct op_python_memory *memory, unsigned long object,
				const char *name);

static inline unsigned long op_attribute(struct op_python_memory *memory, unsigned long object,
					 const char *name)
{
	unsigned long cell = op_attribute_cell(memory, object, name);

	return cell ? op_python_word(memory, cell) : 0;
}

/* An asyncio loop, as a sample of its thread found it. All but the cookie are user addresses. */
struct op_event_loop {
	/* The loop itself, or an asyncio.Runner that holds it; 0 if the thread runs none. */
	unsigned long owner;
	bool is_runner;
	/* Those of the module that the owner's method is in. */
	unsigned long globals;
	unsigned long thread_state;
	u64 task_cookie;
};

#endif
