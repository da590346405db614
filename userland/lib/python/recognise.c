// SPDX-License-Identifier: GPL-2.0
/* Tells CPython and its version by what it exports, which survives stripping and renaming. */
#include <string.h>

#include "oprofilefs/architectures.h"
#include "python/dynamic_symbols.h"
#include "python/python.h"

static const struct version {
	struct op_script_layout layout;
	/* Where _PyRuntime has its first interpreter. */
	uint16_t head;
	/* Or from 3.13, where the table at its start has that offset, and two of the layout's. */
	uint16_t head_in_table;
	uint16_t next_in_table;
	uint16_t threads_in_table;
} versions[] = {
#include "python/layouts.def"
};

static bool has(const struct op_exports *exports, const char *name)
{
	Elf64_Sym symbol;

	return op_exports_find(exports, name, &symbol);
}

/* 0 for any version before 3.9. */
static unsigned int minor_version(const struct op_exports *exports)
{
	Elf64_Sym symbol;
	uint8_t bytes[3];

	/* Its bytes are the release level, micro, minor and major, from the lowest. */
	if (op_exports_find(exports, "Py_Version", &symbol))
		return op_exports_read(exports, symbol.st_value, bytes, sizeof(bytes)) ? bytes[2] :
											 0;
	return has(exports, "Py_NewRef") ? 10 : has(exports, "PyFrame_GetBack") ? 9 : 0;
}

static const struct version *find_version(const struct op_exports *exports, struct op_error *error)
{
	const struct op_architecture *architecture =
		op_find_architecture(exports->machine, exports->word_size);
	unsigned int minor = minor_version(exports);

	/* The word size alone does not fix a layout: i386 aligns 64-bit members unlike ARM. */
	if (!(architecture->abilities & OP_CAN_FOLLOW_PYTHON)) {
		op_fail(error, "a Python for %s, where frames cannot be read in any version",
			architecture->name);
		return NULL;
	}
	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) {
		op_fail(error, "a big-endian Python");
		return NULL;
	}
	/* From 3.13, tracing references changes no layout. */
	if (has(exports, "_Py_DecRefShared") ||
	    (minor < 13 && has(exports, "_Py_ForgetReference"))) {
		op_fail(error, "a %s build of Python 3.%u",
			has(exports, "_Py_DecRefShared") ? "free-threaded" : "reference-tracing",
			minor);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		if (versions[i].layout.dialect == minor &&
		    versions[i].layout.word_size == exports->word_size)
			return &versions[i];
	}
	op_fail(error, minor ? "Python 3.%u" : "a Python older than 3.9", minor);
	return NULL;
}

static bool ask_table(const struct op_exports *exports, uint64_t runtime, uint16_t at,
		      uint16_t *offset)
{
	uint64_t value;

	if (!op_exports_read(exports, runtime + at, &value, sizeof(value)) || value > UINT16_MAX)
		return false;
	*offset = value;
	return true;
}

static bool describe(const struct op_exports *exports, const struct version *version,
		     struct op_interpreter *interpreter)
{
	const Elf64_Phdr *text = exports->segments, *end = text + exports->nr_segments;
	struct op_script_layout *layout = &interpreter->layout;
	Elf64_Sym runtime, code_type, evaluator;
	uint16_t head = version->head;
	uint64_t base;

	while (text < end && !(text->p_type == PT_LOAD && text->p_flags & PF_X))
		text++;
	if (text == end || !op_exports_find(exports, "_PyRuntime", &runtime) ||
	    !op_exports_find(exports, "PyCode_Type", &code_type) ||
	    !op_exports_find(exports, "_PyEval_EvalFrameDefault", &evaluator))
		return false;
	*layout = version->layout;
	if (version->head_in_table &&
	    !(ask_table(exports, runtime.st_value, version->head_in_table, &head) &&
	      ask_table(exports, runtime.st_value, version->next_in_table,
			&layout->interpreter_next) &&
	      ask_table(exports, runtime.st_value, version->threads_in_table,
			&layout->interpreter_threads)))
		return false;

	base = text->p_vaddr - text->p_offset;
	interpreter->root = runtime.st_value + head - base;
	interpreter->code_type = code_type.st_value - base;
	interpreter->text = text->p_offset;
	interpreter->text_size = text->p_filesz;
	/* Without a Thumb bit. */
	interpreter->evaluator = (evaluator.st_value & ~1ULL) - base;
	interpreter->evaluator_size = evaluator.st_size;
	return true;
}

enum op_python_verdict op_recognise_python(int fd, struct op_interpreter *interpreter,
					   struct op_error *error)
{
	const struct version *version;
	struct op_exports exports;

	/* A function: a program that only embeds the library can have copies of its data. */
	if (!op_exports_open(&exports, fd) || !has(&exports, "PyEval_EvalCode"))
		return OP_NOT_PYTHON;
	version = find_version(&exports, error);
	if (version && describe(&exports, version, interpreter))
		return OP_PYTHON_SUPPORTED;
	if (version)
		op_fail(error, "a build of Python 3.%u that hides its state",
			version->layout.dialect);
	return OP_PYTHON_UNSUPPORTED;
}
