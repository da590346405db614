/* SPDX-License-Identifier: GPL-2.0 */
/* Arithmetic on counts of events: numbers, names, + - * / and brackets. Only formulas.def has any. */
#ifndef OP_FORMULA_H
#define OP_FORMULA_H

#include "base/base.h"

struct op_formula {
	/* In postfix order. */
	struct op_formula_step *steps;
	size_t nr_steps;
	/* A bit for each input that it reads. */
	uint32_t inputs;
};

/* Gives the number of the input that @name stands for, below 32; or -1. */
typedef int op_find_input_fn(const void *context, const char *name);

/* False, with nothing to free, if a name is not found. */
bool op_formula_compile(struct op_formula *formula, const char *text, op_find_input_fn *find,
			const void *context);
/* Not finite if it divides by 0. */
double op_formula_value(const struct op_formula *formula, const double *inputs);
void op_formula_free(struct op_formula *formula);

#endif
