// SPDX-License-Identifier: GPL-2.0
/* Tells CPython and its version by its symbols. Those that it exports survive stripping. */
#include <string.h>

#include "oprofilefs/architectures.h"
#include "python/python.h"
#include "python/static_symbols.h"

/* Only files in our own byte order are opened. */
#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
#define TEXT_WIDTH_BITS 3

static const struct version {
	struct op_python_layout layout;
	/* Where _PyRuntime has its first interpreter, and before 3.12 the GIL. */
	uint16_t head;
	uint16_t gil;
	/* Or from 3.13, where the table at its start has that offset, and three of the layout's. */
	uint16_t head_in_table;
	uint16_t next_in_table;
	uint16_t threads_in_table;
	uint16_t gil_in_table;
} versions[] = {
#include "python/layouts.def"
};

struct file {
	struct op_exports exports;
	/* Empty where the exports are enough. */
	struct op_static_symbols table;
};

static bool find(const struct file *file, const char *name, Elf64_Sym *symbol)
{
	return op_exports_find(&file->exports, name, symbol) ||
	       (file->table.file && op_static_symbols_find(&file->table, name, symbol));
}

static bool has(const struct file *file, const char *name)
{
	Elf64_Sym symbol;

	return find(file, name, &symbol);
}

/* 0 for any version before 3.9. */
static unsigned int minor_version(const struct file *file)
{
	size_t minor_at = IS_BIG_ENDIAN ? file->exports.word_size - 3 : 2;
	Elf64_Sym symbol;
	uint8_t minor;

	/* A word, whose bytes are the release level, micro, minor and major, from the lowest. */
	if (find(file, "Py_Version", &symbol))
		return op_exports_read(&file->exports, symbol.st_value + minor_at, &minor, 1) ?
			       minor :
			       0;
	return has(file, "Py_NewRef") ? 10 : has(file, "PyFrame_GetBack") ? 9 : 0;
}

static bool ask_table(const struct file *file, uint64_t runtime, uint16_t at, uint16_t *offset)
{
	uint64_t value;

	if (!op_exports_read(&file->exports, runtime + at, &value, sizeof(value)) ||
	    value > UINT16_MAX)
		return false;
	*offset = value;
	return true;
}

static uint32_t distance_of(const struct file *file, const char *name, uint64_t base)
{
	Elf64_Sym symbol;

	return find(file, name, &symbol) ? symbol.st_value - base : 0;
}

static bool describe(const struct file *file, const struct version *version,
		     struct op_interpreter *interpreter)
{
	const Elf64_Phdr *text = file->exports.segments, *end = text + file->exports.nr_segments;
	struct op_python_layout *layout = &interpreter->layout;
	Elf64_Sym runtime, evaluator;
	uint16_t head = version->head;
	uint64_t base;

	while (text < end && !(text->p_type == PT_LOAD && text->p_flags & PF_X))
		text++;
	if (text == end || !find(file, "_PyRuntime", &runtime) ||
	    !find(file, "_PyEval_EvalFrameDefault", &evaluator))
		return false;
	*layout = version->layout;
	/* The table is of little-endian builds. In the others, bit fields start at a byte's top. */
	if (IS_BIG_ENDIAN) {
		layout->text_width_shift = 8 - TEXT_WIDTH_BITS - layout->text_width_shift;
		layout->text_short_flag = 0x80 / layout->text_short_flag;
	}
	if (version->head_in_table &&
	    !(ask_table(file, runtime.st_value, version->head_in_table, &head) &&
	      ask_table(file, runtime.st_value, version->next_in_table,
			&layout->interpreter_next) &&
	      ask_table(file, runtime.st_value, version->threads_in_table,
			&layout->interpreter_threads) &&
	      ask_table(file, runtime.st_value, version->gil_in_table, &layout->interpreter_gil)))
		return false;

	base = text->p_vaddr - text->p_offset;
	interpreter->root = runtime.st_value + head - base;
	interpreter->gil = runtime.st_value + version->gil - base;
	interpreter->code_type = distance_of(file, "PyCode_Type", base);
	interpreter->coroutine_type = distance_of(file, "PyCoro_Type", base);
	interpreter->generator_type = distance_of(file, "PyGen_Type", base);
	interpreter->async_generator_type = distance_of(file, "PyAsyncGen_Type", base);
	interpreter->text = text->p_offset;
	interpreter->text_size = text->p_filesz;
	/* Without a Thumb bit. */
	interpreter->evaluator = (evaluator.st_value & ~1ULL) - base;
	interpreter->evaluator_size = evaluator.st_size;
	return interpreter->code_type;
}

/* Fills in the finding's detail and its interpreter. */
static enum op_python_obstacle examine(const struct file *file, struct op_python_finding *finding)
{
	unsigned int machine = file->exports.machine, word_size = file->exports.word_size;
	unsigned int minor = minor_version(file);

	/* The word size alone does not fix a layout: i386 aligns 64-bit members unlike ARM. */
	if (!(op_find_architecture(machine, word_size)->abilities & OP_CAN_FOLLOW_PYTHON)) {
		finding->detail = word_size << 16 | machine;
		return OP_OBSTACLE_ARCHITECTURE;
	}
	finding->detail = minor;
	if (has(file, "_Py_DecRefShared"))
		return OP_OBSTACLE_FREE_THREADED;
	/* From 3.13, tracing references changes no layout. */
	if (minor < 13 && has(file, "_Py_ForgetReference"))
		return OP_OBSTACLE_REFERENCE_TRACING;
	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		if (versions[i].layout.dialect == minor &&
		    versions[i].layout.word_size == word_size)
			return describe(file, &versions[i], &finding->interpreter) ?
				       OP_OBSTACLE_NONE :
				       OP_OBSTACLE_HIDDEN_STATE;
	}
	return OP_OBSTACLE_VERSION;
}

struct op_python_finding op_recognise_python(int fd)
{
	struct op_python_finding finding = { 0 };
	struct file file = { 0 };

	if (!op_exports_open(&file.exports, fd))
		return finding;
	if (!has(&file, "PyEval_EvalCode") || !has(&file, "_PyRuntime"))
		op_static_symbols_open(&file.table, &file.exports);
	/* A function: a program that only embeds the library can have copies of its data. */
	if (has(&file, "PyEval_EvalCode")) {
		finding.is_python = true;
		finding.obstacle = examine(&file, &finding);
	} else if (file.table.has_runtime_section) {
		finding.is_python = true;
		finding.obstacle = OP_OBSTACLE_NO_SYMBOLS;
	}
	op_static_symbols_close(&file.table);
	return finding;
}
