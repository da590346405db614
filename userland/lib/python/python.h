/* SPDX-License-Identifier: GPL-2.0 */
/* All that the recorder knows of CPython, on libc alone. Every input here is untrusted. */
#ifndef OP_PYTHON_PYTHON_H
#define OP_PYTHON_PYTHON_H

#include "base/base.h"
#include "oprofilefs/python.h"

/* Minor versions. */
#define OP_OLDEST_PYTHON 9
#define OP_NEWEST_PYTHON 15

/* Why the frames of an interpreter cannot be read. Sessions store these numbers. */
enum op_python_obstacle {
	OP_OBSTACLE_NONE,
	/* For these four, the detail is the minor version, or 0 for one before 3.9. */
	OP_OBSTACLE_VERSION,
	OP_OBSTACLE_FREE_THREADED,
	OP_OBSTACLE_REFERENCE_TRACING,
	OP_OBSTACLE_HIDDEN_STATE,
	/* The detail is the ELF machine, plus the word size times 65,536. */
	OP_OBSTACLE_ARCHITECTURE,
	/* Only in the sessions of earlier releases. */
	OP_OBSTACLE_BIG_ENDIAN,
	OP_OBSTACLE_NO_SYMBOLS,
	OP_OBSTACLE_NOT_OPENED,
	OP_OBSTACLE_TOO_SLOW,
	/* The detail is the driver's errno. */
	OP_OBSTACLE_REFUSED,
};

struct op_python_finding {
	uint32_t is_python;
	uint32_t obstacle;
	uint32_t detail;
	/* If there is no obstacle: how the module is to read its frames. */
	struct op_interpreter interpreter;
};

/* Whether the ELF file @fd holds CPython. */
struct op_python_finding op_recognise_python(int fd);
/* A sentence on an image that has an obstacle, as a new string. */
char *op_describe_obstacle(const char *name, const struct op_image_facts *facts);

/* Whether a script is part of Python, or of a package that is installed in it. */
bool op_is_python_library(const char *path);

/* The line that a frame of @code is at, or 0 if it has none. */
unsigned int op_python_line(const struct op_code_record *code, int32_t position);
/* In UTF-8, as new strings. */
char *op_python_text(const uint8_t *bytes, size_t size, size_t width);
char *op_python_name(const struct op_code_record *code);
char *op_python_file(const struct op_code_record *code);

/* 3.13 began to generate machine code, in which a frame's position is not kept up. */
static inline bool op_python_may_have_jit(const struct op_code_record *code)
{
	return code->dialect >= 13;
}

#endif
