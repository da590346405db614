/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a reader that opens /dev/oprofile/buffer read-write may write to it: one command to a write,
 * whose size is the command's length. A command may grow at its end. Bytes that the module does
 * not know must be zero.
 */
#ifndef OPROFILE_COMMANDS_H
#define OPROFILE_COMMANDS_H

#include "stream.h"

#define OP_MAX_COMMAND 4096

enum op_command_type {
	/* The dump numbered "argument" is on disk, or failed with errno "status". */
	OP_COMMAND_DUMP_DONE = 1,
	/* Frame pointers can, or cannot, be followed through the cookie "argument". */
	OP_COMMAND_ALLOW_FP,
	OP_COMMAND_FORBID_FP,
	/* The unwinder is gone: follow frame pointers alone, and do as for FORGET. */
	OP_COMMAND_STOP_COPYING,
	/* Stop sampling for good; reads give what is left, then the end of the file. */
	OP_COMMAND_FINISH,
	/* As a write to the dump file. */
	OP_COMMAND_DUMP,
	/* Explain each cookie of user code or of a task again when it is next used. */
	OP_COMMAND_FORGET,
	/* See python.h. */
	OP_COMMAND_INTERPRETER,
	/* The reader spends "argument" ns of CPU time on a sample. That counts towards cpu_limit. */
	OP_COMMAND_READER_COST,
	/* Before the first start: explain every file of code called python* or libpython* that is mapped. */
	OP_COMMAND_NAME_PYTHONS,
	/*
	 * Double every counter's period "argument" times, from its count; or the timer's. From the
	 * first of these on, passes come often enough for the reader to follow the cost.
	 */
	OP_COMMAND_THIN,
	/* The same for the time between ticks of wall time. It counts as throttling. */
	OP_COMMAND_THIN_WALL,
};

struct op_command {
	uint32_t type;
	uint32_t status;
	uint64_t argument;
	/* For DUMP_DONE: the bytes that went to disk. */
	uint64_t bytes;
};

#endif
