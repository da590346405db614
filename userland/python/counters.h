/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts calls and lines into the ledger. Everything runs under the GIL. A failure marks the
 * ledger as incomplete, and the program goes on undisturbed.
 */
#ifndef OPROFILE_PYTHON_COUNTERS_H
#define OPROFILE_PYTHON_COUNTERS_H

#include "ledger.h"

/* Returns 0 or an errno. */
int counters_init(void);
/* Before the ledger is closed. */
void counters_clear(void);

/* @key is the code object, or a built-in's PyMethodDef. @bound_to is for a method's descriptor. */
void count_call(void *key, PyObject *called, PyObject *bound_to);
void count_return(void);

/* Only the lines of chosen code are counted. */
void choose_code(PyObject *code);
bool is_chosen(PyObject *code);
void count_hit(PyObject *code, long line);

#endif
