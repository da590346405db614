/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stream's parts for interpreted code. The reader knows the interpreter, and describes it
 * in offsets. The module follows lists by those, while the sampled thread stands still.
 */
#ifndef OPROFILE_SCRIPT_H
#define OPROFILE_SCRIPT_H

#include "stream.h"

#define OP_MAX_SCRIPT_FRAMES 128
#define OP_MAX_CODE_RECORD 8192
#define OP_MAX_CODE_TEXT 1024
/* The offset of any field of a frame or a code object is below this. */
#define OP_MAX_SCRIPT_FIELD 1024

/* How to tell which frames one native call of the evaluator is running. */
enum op_script_grouping {
	/* Each frame has a call of its own, and leaves no mark on the native stack. */
	OP_GROUP_EACH_FRAME,
	/* A call's first frame has a kind other than 0. Each call has a link on the native stack. */
	OP_GROUP_BY_LINKS,
	/* A call begins with a frame of kind shim_kind or more, which is on the native stack. */
	OP_GROUP_BY_SHIMS,
	OP_NR_GROUPINGS
};

/* Offsets in bytes, unless they say otherwise. A word is a pointer of the interpreter's. */
struct op_script_layout {
	uint16_t word_size;
	/* The reader's own, and repeated in each code record. */
	uint16_t dialect;
	uint16_t grouping;
	uint16_t shim_kind;

	uint16_t interpreter_next;
	uint16_t interpreter_threads;
	uint16_t thread_next;
	/* A word that is at most 4 KB below the thread pointer. */
	uint16_t thread_id;
	/* Unless this is 0, the thread points to a link, and top_frame is within that. */
	uint16_t thread_link;
	uint16_t link_previous;
	uint16_t top_frame;

	uint16_t frame_caller;
	uint16_t frame_code;
	/* Bits of frame_code that are no part of the address. */
	uint16_t frame_code_tags;
	/* A pointer into the code's instructions or, if code_instructions is 0, a 32-bit number. */
	uint16_t frame_position;
	/* One byte. */
	uint16_t frame_kind;

	uint16_t code_type;
	/* A word: the number of 16-bit instructions. */
	uint16_t code_length;
	uint16_t code_instructions;
	/* 32 bits. */
	uint16_t code_first_line;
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
	/* The distances of the pointer to the first interpreter, and of every code object's type. */
	uint32_t root;
	uint32_t code_type;
	/* The first executable segment, and the evaluator's function in it, by file offset. */
	uint32_t text;
	uint32_t text_size;
	uint32_t evaluator;
	uint32_t evaluator_size;
	struct op_script_layout layout;
};

/* OP_COMMAND_INTERPRETER, whose argument is the cookie of the interpreter's file. */
struct op_interpreter_command {
	struct op_command command;
	struct op_interpreter interpreter;
};

/*
 * One function, as it was when a sample first met it. It comes before that sample, and
 * perhaps again. Then follow the bytes of its name, its file and its table of lines, which are
 * untrusted. Any of them may be cut short; a text then keeps its end.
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

/*
 * A place says where among the native frames an interpreted one belongs. It is 0 if that is not
 * known; OP_PLACE_KNOWN plus the number of native frames inside it; or else the distance from
 * the user's stack pointer to an address in the evaluator's frame.
 */
#define OP_PLACE_KNOWN 0x80000000U

struct op_script_frame {
	/* The cookie of an op_code_record. */
	uint64_t code;
	/* In bytes from the first instruction, or the number as it was read. */
	int32_t position;
	uint32_t place;
};

/* OP_ATTACHMENT_SCRIPT. Frames run from the innermost, up to the attachment's end. */
struct op_script_attachment {
	struct op_record head;
	uint64_t stack_pointer;
	/* OP_END_WHOLE, OP_END_DEPTH, or with no frames OP_END_INTERPRETER. */
	uint32_t end;
	/* OP_SCRIPT_ALONE */
	uint32_t flags;
	struct op_script_frame frames[];
};

/* The sample's one native frame says only whether the code was anonymous. */
#define OP_SCRIPT_ALONE 1

static inline size_t op_nr_script_frames(const struct op_script_attachment *script)
{
	return (script->head.size - sizeof(*script)) / sizeof(*script->frames);
}

#endif
