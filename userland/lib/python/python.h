/* SPDX-License-Identifier: GPL-2.0 */
/* All that the recorder knows of CPython, on libc alone. Every input here is untrusted. */
#ifndef OP_PYTHON_PYTHON_H
#define OP_PYTHON_PYTHON_H

#include "base/base.h"
#include "oprofilefs/script.h"

enum op_python_verdict {
	OP_NOT_PYTHON,
	OP_PYTHON_SUPPORTED,
	/* The error then names the version or the kind of build. */
	OP_PYTHON_UNSUPPORTED,
};

/* Whether the ELF file @fd holds CPython, and if so how the module is to read its frames. */
enum op_python_verdict op_recognise_python(int fd, struct op_interpreter *interpreter,
					   struct op_error *error);

/* The line that a frame of @code is at, or 0 if it has none. */
unsigned int op_python_line(const struct op_code_record *code, int32_t position);
/* In UTF-8, as new strings. */
char *op_python_name(const struct op_code_record *code);
char *op_python_file(const struct op_code_record *code);

/* 3.13 began to generate machine code, in which a frame's position is not kept up. */
static inline bool op_python_may_have_jit(const struct op_code_record *code)
{
	return code->dialect >= 13;
}

#endif
