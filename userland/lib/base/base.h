/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The plumbing of every program: messages, memory and numbers here; hash indexes,
 * string lists and tables, paths and subprocesses in the other headers. Nothing in
 * this folder knows about profiles, and it needs libc alone.
 */
#ifndef OP_BASE_H
#define OP_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define OP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define OP_DEFAULT_SESSION_DIR "/var/lib/oprofile"

/* A cause, for the caller to report or ignore. */
struct op_error {
	char text[512];
};

/* Fills in @error and returns -1, leaving errno as it was. */
int op_fail(struct op_error *error, const char *format, ...) OP_PRINTF(2, 3);

/*
 * One line on stderr: "warning: ..." or "PROGRAM: ...", with control characters
 * and invalid UTF-8 escaped. op_die() exits with status 1.
 */
void op_warn(const char *format, ...) OP_PRINTF(1, 2);
void op_die(const char *format, ...) OP_PRINTF(1, 2) __attribute__((noreturn));
/* As op_die(), with nothing in front: for the lines of classic OProfile that scripts match. */
void op_refuse(const char *format, ...) OP_PRINTF(1, 2) __attribute__((noreturn));

/* Copies @text with each byte that a terminal could act on written as \xNN. */
char *op_printable(const char *text);
/* As op_printable(), with each of the @separators written as \xNN too. */
char *op_escape(const char *text, const char *separators);

void op_print_version(void);

/* These end the program when memory runs out. */
void *op_calloc(size_t count, size_t size);
void *op_realloc(void *old, size_t count, size_t size);
char *op_strdup(const char *text);
char *op_format(const char *format, ...) OP_PRINTF(1, 2);

/* Makes room for one more zeroed element of an array that only ever grew this way. */
void *op_grow(void *array, size_t count, size_t size);

/* Adds a zeroed element to @array, counts it, and gives its address. */
#define op_append(array, count) \
	((array) = op_grow((array), (count), sizeof(*(array))), &(array)[(count)++])

static inline int op_compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* 0 when @total is. */
static inline double op_percent(uint64_t count, uint64_t total)
{
	return total ? 100.0 * count / total : 0;
}

/* A whole number in C notation, with nothing else around it. */
bool op_parse_number(const char *text, uint64_t *value);

/* Opens a regular file for reading, never blocking on a FIFO or touching a device. */
int op_open_regular(const char *path, int extra_flags, struct op_error *error);

/* Closes @fd and returns @result, leaving errno as it was. */
int op_close_and_return(int fd, int result);

/* Returns 0, or -1 with errno set. */
int op_write_all(int fd, const void *data, size_t size);

#endif
