/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ledger holds every count, in memory that is shared with the process that reports. So counts
 * survive os._exit(), exec and signals, and workers need not send theirs back. Each entry has one
 * writer. oprofile/ledger.py reads them.
 */
#ifndef OPROFILE_PYTHON_LEDGER_H
#define OPROFILE_PYTHON_LEDGER_H

#include <Python.h>
#include <stdbool.h>

enum ledger_kind {
	/* The subject is its first line, and the text its name, a newline and its file. */
	LEDGER_FUNCTION = 1,
	/* The subject is a function, and the detail its caller or 0. */
	LEDGER_CALLS,
	/* The subject is a function, and the detail a line's number. */
	LEDGER_HITS,
	/* The subject is a function whose lines are counted. */
	LEDGER_CHOSEN,
	/* The subject is the id of a thread that is counted. */
	LEDGER_THREAD,
	/* The text describes something that the program read. */
	LEDGER_INPUT,
};

/* A call is primitive if no other is under way: from the same caller, or from any. */
struct ledger_counts {
	uint64_t all;
	uint64_t primitive_for_caller;
	uint64_t primitive;
};

/* A new, empty ledger's descriptor. These two set errno when they fail. */
int ledger_create(size_t size);
bool ledger_open(int fd);
void ledger_close(void);

/* These return the entry's offset, by which others refer to it; or 0 if the ledger is full. */
uint32_t ledger_add(enum ledger_kind kind, uint32_t subject);
uint32_t ledger_add_text(enum ledger_kind kind, uint32_t subject, PyObject *bytes);
/* Never fails: once the ledger is full, the counts are not kept. */
struct ledger_counts *ledger_add_counts(enum ledger_kind kind, uint32_t subject, uint32_t detail);

void ledger_mark_incomplete(void);

#endif
