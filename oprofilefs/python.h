/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stream's parts for Python. The reader knows each version of CPython, and describes it in
 * offsets. The module follows its structures by those, while the sampled thread stands still.
 */
#ifndef OPROFILE_PYTHON_H
#define OPROFILE_PYTHON_H

#include "commands.h"

/* A file with CPython in it is larger than this, whatever its name. */
#define OP_SMALLEST_PYTHON (1 << 20)
#define OP_MAX_PYTHON_FRAMES 128
#define OP_MAX_CODE_RECORD 8192
#define OP_MAX_CODE_TEXT 1024
#define OP_MAX_THREAD_NAME 256
/* The offset of any field of a frame or a code object is below this: 136 at most, up to 3.15. */
#define OP_MAX_PYTHON_FIELD 256

/* How to tell which frames one native call of the evaluator is running. */
enum op_python_grouping {
	/* Each frame has a call of its own, and leaves no mark on the native stack. */
	OP_GROUP_EACH_FRAME,
	/* A call's first frame has a kind other than 0. Each call has a link on the native stack. */
	OP_GROUP_BY_LINKS,
	/* A call begins with a frame of kind shim_kind or more, which is on the native stack. */
	OP_GROUP_BY_SHIMS,
	OP_NR_GROUPINGS
};

/* Offsets in bytes, unless they say otherwise. A word is a pointer of the interpreter's. */
struct op_python_layout {
	uint16_t word_size;
	/* The reader's own, and repeated in each code record. */
	uint16_t dialect;
	uint16_t grouping;
	uint16_t shim_kind;

	uint16_t interpreter_next;
	uint16_t interpreter_threads;
	/* A pointer to its GIL; 0 where all share one. */
	uint16_t interpreter_gil;
	/* 32 bits. */
	uint16_t gil_locked;
	uint16_t thread_next;
	/* A word that is at most 4 KB below the thread pointer. */
	uint16_t thread_id;
	/* Unless this is 0, the thread points to a link, and top_frame is within that. */
	uint16_t thread_link;
	uint16_t link_previous;
	uint16_t top_frame;
	/* A frame within the thread, which is its top one while it runs no code; or 0. */
	uint16_t thread_base_frame;
	/* The head of a ring of its asyncio tasks; or 0. */
	uint16_t thread_tasks;

	uint16_t frame_caller;
	uint16_t frame_code;
	/* Bits of frame_code that are no part of the address. */
	uint16_t frame_code_tags;
	/* A pointer into the code's instructions or, if code_instructions is 0, a 32-bit number. */
	uint16_t frame_position;
	/* One byte. */
	uint16_t frame_kind;
	uint16_t frame_globals;
	uint16_t frame_locals;
	/*
	 * A suspended frame's stack of values ends so many words, a 32-bit number at frame_depth,
	 * past the pointer at frame_stack. Where those are 0, that is no words, or past its locals.
	 */
	uint16_t frame_stack;
	uint16_t frame_depth;

	/* Coroutines are generators too. Without a state, which is one byte, this is a pointer. */
	uint16_t generator_frame;
	uint16_t generator_state;
	int16_t first_suspended_state;
	int16_t last_suspended_state;

	/* An object's own fields begin in the word after its type. */
	uint16_t object_type;
	/* How far before an instance its dictionary is, and its values. 0: ask its type. */
	uint16_t object_dict;
	uint16_t object_values;
	uint16_t type_name;
	uint16_t type_size;
	uint16_t type_dict_offset;
	uint16_t type_keys;

	uint16_t dict_keys;
	uint16_t dict_values;
	uint16_t values_items;
	uint16_t keys_count;
	uint16_t keys_indices;
	/* Two bytes: the logarithm of the indices' size, and 0 if entries have hashes. Or 0 for both. */
	uint16_t keys_index_size;
	uint16_t keys_kind;
	uint16_t set_mask;
	uint16_t set_table;

	/* A word: the number of 16-bit instructions. */
	uint16_t code_length;
	uint16_t code_instructions;
	/* 32 bits. */
	uint16_t code_first_line;
	uint16_t code_flags;
	uint16_t code_name;
	uint16_t code_file;
	uint16_t code_lines;

	/* Words: the number of characters; and a hash, which is all ones until it is known. */
	uint16_t text_length;
	uint16_t text_hash;
	/* One byte. It holds a character's width in 3 bits, and a flag for text_short_data. */
	uint16_t text_state;
	uint16_t text_width_shift;
	uint16_t text_short_flag;
	uint16_t text_short_data;
	uint16_t text_data;
	uint16_t bytes_length;
	uint16_t bytes_data;
};

/* Distances are from where offset 0 of the file would be, by the mapping of its code. */
struct op_interpreter {
	/* The pointer to the first interpreter, and the GIL if they all share one. */
	uint32_t root;
	uint32_t gil;
	uint32_t code_type;
	uint32_t coroutine_type;
	uint32_t generator_type;
	uint32_t async_generator_type;
	/* The first executable segment, and the evaluator's function in it, by file offset. */
	uint32_t text;
	uint32_t text_size;
	uint32_t evaluator;
	uint32_t evaluator_size;
	struct op_python_layout layout;
};

/* OP_COMMAND_INTERPRETER, whose argument is the cookie of the interpreter's file. */
struct op_interpreter_command {
	struct op_command command;
	struct op_interpreter interpreter;
};

/*
 * One function, as it was when a sample first met it. It comes before that sample, and
 * perhaps again. Then follow the bytes of its name, its file and its table of lines, which are
 * untrusted. Any of them may be cut short; a text then keeps its end. From the next multiple of 8,
 * any 64 bits that remain hold the user whose process it was.
 */
struct op_code_record {
	struct op_record head;
	uint64_t cookie;
	/* The interpreter's image, and the evaluator in it. */
	uint64_t image;
	uint32_t evaluator;
	uint32_t evaluator_size;
	int32_t first_line;
	uint16_t dialect;
	uint16_t name_size;
	uint16_t file_size;
	uint16_t lines_size;
	/* Bytes in a character. */
	uint16_t name_width;
	uint16_t file_width;
	uint8_t bytes[];
};

/* Where in the record its user is. It has none if that is its end. */
static inline size_t op_code_user_at(const struct op_code_record *code)
{
	return (sizeof(*code) + code->name_size + code->file_size + code->lines_size + 7) & ~7UL;
}

/* Makes a task cookie of its own for a thread that Python has named. Then follows the name. */
struct op_thread_name_record {
	struct op_record head;
	uint64_t cookie;
	/* The cookie of the op_task_record that says all else. */
	uint64_t task;
	uint32_t name_size;
	uint32_t name_width;
	uint8_t name[];
};

/*
 * A place says where among the native frames an interpreted one belongs. It is 0 if that is not
 * known; OP_PLACE_KNOWN plus the number of native frames inside it; or else the distance from
 * the user's stack pointer to an address in the evaluator's frame.
 */
#define OP_PLACE_KNOWN 0x80000000U

struct op_python_frame {
	/* The cookie of an op_code_record. */
	uint64_t code;
	/* In bytes from the first instruction, or the number as it was read. */
	int32_t position;
	uint32_t place;
};

/* Why a sample of a process that runs Python has no frames of it. */
enum op_python_gap {
	OP_GAP_NONE,
	/* The thread was starting, ending, or is one that runs native code alone. */
	OP_GAP_NO_CODE,
	/* It was in the evaluator, and yet in no interpreter's list of threads. */
	OP_GAP_NO_THREAD,
	/* Its chain of frames failed a check, as it does half way through a call. */
	OP_GAP_CHANGING,
	/* Its memory was paged out, or the address space was being changed. */
	OP_GAP_UNREADABLE,
	/* The ring or the daemon had no room for a function's name. */
	OP_GAP_NO_ROOM,
	OP_NR_PYTHON_GAPS
};

/*
 * OP_ATTACHMENT_PYTHON, on every sample of a process in which the module has found Python.
 * Frames run from the innermost, up to the attachment's end.
 */
struct op_python_attachment {
	struct op_record head;
	uint64_t stack_pointer;
	/* OP_END_WHOLE, OP_END_DEPTH, or with no frames OP_END_INTERPRETER. */
	uint32_t end;
	uint8_t flags;
	uint8_t gap;
	/* So many of the innermost frames are those of the asyncio task that the thread is running. */
	uint16_t nr_task_frames;
	struct op_python_frame frames[];
};

/* The sample's one native frame says only whether the code was anonymous. */
#define OP_PYTHON_ALONE 1
/* The thread is off its CPU, and waits for the GIL. */
#define OP_PYTHON_AWAITS_GIL 2
/* The sample is of an asyncio task of the thread's, and is no part of the thread's own time. */
#define OP_PYTHON_OF_TASK 4

static inline size_t op_nr_python_frames(const struct op_python_attachment *python)
{
	return (python->head.size - sizeof(*python)) / sizeof(*python->frames);
}

#endif
