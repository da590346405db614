/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder turns an image and an offset into a function and a source line.
 * A binary is the file behind a profiled image: found, checked against the identity
 * that was recorded, and read only as far as a caller asks.
 *
 * An offset is what a frame holds. An address is what the ELF file's symbols,
 * unwind tables and debug information use, with no load bias and no mode bit.
 * A module's addresses are its offsets. Where there is no file, the address is
 * the offset plus the image's base.
 */
#ifndef OP_BINARY_H
#define OP_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "session/session.h"

/* Where to look. A zeroed one looks at the recorded paths on this machine. */
struct op_search {
	/* Holds the profiled machine's files, each under its own path. */
	const char *root;
	/* Comma-separated directories, searched by file name at any depth. */
	const char *image_path;
	const char *vmlinux;
	/* The vmlinux that was named when the profile was recorded. */
	const char *recorded_vmlinux;
	/* Files named on the command line, tried for every image. */
	char **files;
	size_t nr_files;
	/* Directories that oparchive wrote; and whether they stand in for this machine's own files. */
	char **archives;
	size_t nr_archives;
	bool only_archives;
	/* Unless NULL, the last resort: gives the path of a file that it has fetched, or NULL. */
	char *(*fetch)(const uint8_t *build_id, size_t size, bool debug_file);
	/* Lists the paths tried on stderr. */
	bool verbose;
};

enum op_binary_state {
	OP_BINARY_FOUND,
	/* None is needed: anonymous or interpreted code, or kernel code that kallsyms named. */
	OP_BINARY_NO_FILE,
	OP_BINARY_MISSING,
	OP_BINARY_MISMATCHED,
	OP_BINARY_UNREADABLE,
};

struct op_symbol {
	uint64_t address;
	uint64_t size;
	/* As the file spells it: see op_demangle(). Lives as long as the binary. */
	const char *name;
	/* Its code is in the compact instruction set: see has_mode_bit in arch/target.h. */
	bool compact;
	bool plt;
	bool local;
	/* The other names of the same code. */
	const struct op_alias *aliases;
};

struct op_alias {
	const struct op_alias *next;
	/* Its symbol is of a kind that only an author's alias has. */
	bool is_declared;
	char name[];
};

/* Whether @alias may be another function, which the linker found to have the same instructions. */
bool op_may_be_folded(const struct op_symbol *symbol, const struct op_alias *alias);

struct op_line {
	/* Absolute where the debug information allows. Lives as long as the binary. */
	const char *file;
	unsigned int number;
};

/* One function of an inline chain, and the line that it has reached. */
struct op_inlined {
	/* The linkage name, if there is one. */
	const char *name;
	struct op_line line;
	struct op_line declared;
	/* Tells apart the blocks of code that share that line. Its meaning is the compiler's. */
	unsigned int discriminator;
};

struct op_binary;

/*
 * Never fails, and touches no file yet. The facts and name are copied; @search
 * and the image's symbols and contents must outlive the result.
 */
struct op_binary *op_binary_new(const struct op_image *image, const struct op_search *search);
void op_binary_free(struct op_binary *binary);

const struct op_image *op_binary_image(const struct op_binary *binary);
enum op_binary_state op_binary_state(struct op_binary *binary);
/* A sentence that names the file and what is wrong; NULL if nothing is, so far. */
const char *op_binary_problem(const struct op_binary *binary);

struct op_unnamed {
	/* A clause, and a sentence. */
	const char *reason;
	const char *remedy;
};

/* Why code in this image may have no symbol, as a clause. */
struct op_unnamed op_binary_why_unnamed(struct op_binary *binary);

/* Each is NULL when there is none. The debug file is a separate one. */
const char *op_binary_path(struct op_binary *binary);
const char *op_binary_debug_path(struct op_binary *binary);
/* The file of debug information that several debug files share. */
const char *op_binary_shared_debug_path(struct op_binary *binary);
/* One of those that was written to while open, which spoils what is read from it; or NULL. */
const char *op_binary_changed_path(const struct op_binary *binary);
/* This may be a debug file too, with no code in it. */
Elf *op_binary_elf(struct op_binary *binary);
Elf *op_binary_debug_elf(struct op_binary *binary);
/* Whether the file itself has no full symbol table, whatever its debug file has. */
bool op_binary_is_stripped(struct op_binary *binary);

/* Nobody in particular, and no group. */
#define OP_NO_USER ((uid_t)-1)
#define OP_MAX_AUTHORS 3

struct op_user {
	uid_t uid;
	gid_t gid;
};

/*
 * Those who could have written its names of source files: the owners of its files, or the user of
 * a process that named its own code. Who owned an archive's files is not known. Returns the count.
 */
size_t op_binary_authors(struct op_binary *binary, struct op_user authors[OP_MAX_AUTHORS]);

/* A descriptor for the file's bytes, unpacked, for another program to read; or -1. */
int op_binary_open(struct op_binary *binary, struct op_error *error);
/* The same for any bytes. */
int op_open_copy(const void *bytes, size_t size, struct op_error *error);
/* From whichever of the two files has it. */
Dwarf *op_binary_dwarf(struct op_binary *binary);

/* False if the file has no such code; @address is then set as if there were no file. */
bool op_binary_address(struct op_binary *binary, uint64_t offset, uint64_t *address);
/* The function that holds @address, or NULL: never a neighbour. */
const struct op_symbol *op_binary_symbol(struct op_binary *binary, uint64_t address);
/* The variable that holds an op_wait_object's @offset, and how far @within it that lies. */
bool op_binary_variable(struct op_binary *binary, uint64_t offset, struct op_symbol *variable,
			uint64_t *within);
/* The file's functions in order of address, and then NULL. */
const struct op_symbol *op_binary_nth_symbol(struct op_binary *binary, size_t nth);
/* In CPython or an extension module: the built-in whose own code holds @address, or NULL. */
const struct op_symbol *op_binary_python_method(struct op_binary *binary, uint64_t address);
bool op_binary_line(struct op_binary *binary, uint64_t address, struct op_line *line);
/* Where the row of the line table that holds @address ends; 0 if there is none. */
uint64_t op_binary_row_end(struct op_binary *binary, uint64_t address);
/* The line that opens the function which is at @start. */
bool op_binary_first_line(struct op_binary *binary, uint64_t start, struct op_line *line);

/*
 * Fills @chain innermost first, ending with the function that holds the code,
 * and returns its length: 1 if nothing is inlined here, 0 if that is not known.
 */
size_t op_binary_inlined(struct op_binary *binary, uint64_t address, struct op_inlined *chain,
			 size_t capacity);

/* What the Go runtime's own table says of an address. */
struct op_go_frame {
	uint64_t function;
	/* How far the stack pointer has moved since the function's entry. */
	uint32_t size;
	/* A goroutine's stack, or a thread's, starts here. */
	bool is_outermost;
	/* The function moves to another stack, so the size does not lead to its caller. */
	bool switches_stack;
};

bool op_binary_is_go(struct op_binary *binary);
bool op_binary_go_frame(struct op_binary *binary, uint64_t address, struct op_go_frame *frame);

/* The file's bytes at @address, and how many follow in that segment; or NULL. */
const uint8_t *op_binary_bytes(struct op_binary *binary, uint64_t address, size_t *available);
/* 0 if the file has no section of that name. */
uint64_t op_binary_section_address(struct op_binary *binary, const char *name);
/* For a module: the section that holds @address, and where it starts. Otherwise NULL. */
const char *op_binary_section(struct op_binary *binary, uint64_t address, uint64_t *start);

/* Whether the file at @path is the one that was profiled as @image. */
bool op_file_is_image(const char *path, const struct op_image *image);

enum op_archived {
	OP_ARCHIVED_FILE,
	OP_ARCHIVED_DEBUG,
	OP_ARCHIVED_SHARED_DEBUG,
};

/* Where an archive keeps one of the files of @image. A new string. */
char *op_archived_path(const char *archive, const struct op_image *image, enum op_archived which);

enum op_demangling {
	OP_DEMANGLE_NORMAL,
	OP_DEMANGLE_NONE,
	OP_DEMANGLE_SMART,
	/* No return type, parameters or template arguments. */
	OP_DEMANGLE_SHORT,
	/* No return type or parameters. */
	OP_DEMANGLE_NO_PARAMETERS,
};

/* Always a new string. */
char *op_demangle(const char *name, enum op_demangling style);

/* The length of a symbol's name without what compilers add to their copies, like ".isra.0". */
size_t op_stem_length(const char *name);

/* Whether @path can serve as a vmlinux at all. The error says which file is wanted. */
int op_check_vmlinux(const char *path, struct op_error *error);

#endif
