// SPDX-License-Identifier: GPL-2.0
#include "profile/formula.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 16

struct op_formula_step {
	/* An operator; or '#' for a number, or '$' for an input. */
	char kind;
	int operand;
};

struct parser {
	struct op_formula *formula;
	const char *at;
	op_find_input_fn *find;
	const void *context;
	bool lacks_input;
};

static void emit(struct parser *parser, char kind, int operand)
{
	*op_append(parser->formula->steps, parser->formula->nr_steps) =
		(struct op_formula_step){ kind, operand };
}

/* Takes the next character if it is one of @wanted, or gives 0. */
static char take(struct parser *parser, const char *wanted)
{
	parser->at += strspn(parser->at, " ");
	return *parser->at && strchr(wanted, *parser->at) ? *parser->at++ : 0;
}

static void parse_word(struct parser *parser)
{
	size_t length = strcspn(parser->at, " ()+-*/");
	char *word = op_format("%.*s", (int)length, parser->at);

	parser->at += length;
	if (isdigit((unsigned char)*word)) {
		emit(parser, '#', atoi(word));
	} else {
		int input = parser->find(parser->context, word);

		parser->lacks_input |= input < 0;
		parser->formula->inputs |= input < 0 ? 0 : 1U << input;
		emit(parser, '$', input);
	}
	free(word);
}

/* Level 0 is a sum, 1 a product, and 2 a factor. */
static void parse(struct parser *parser, unsigned int level)
{
	if (level < 2) {
		parse(parser, level + 1);
		for (char sign; (sign = take(parser, level ? "*/" : "+-"));) {
			parse(parser, level + 1);
			emit(parser, sign, 0);
		}
	} else if (take(parser, "(")) {
		parse(parser, 0);
		take(parser, ")");
	} else {
		parse_word(parser);
	}
}

bool op_formula_compile(struct op_formula *formula, const char *text, op_find_input_fn *find,
			const void *context)
{
	struct parser parser = { formula, text, find, context, false };

	*formula = (struct op_formula){ 0 };
	parse(&parser, 0);
	if (parser.lacks_input)
		op_formula_free(formula);
	return !parser.lacks_input;
}

static double apply(char sign, double a, double b)
{
	return sign == '+' ? a + b : sign == '-' ? a - b : sign == '*' ? a * b : a / b;
}

double op_formula_value(const struct op_formula *formula, const double *inputs)
{
	double stack[MAX_DEPTH] = { 0 };
	size_t depth = 0;

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct op_formula_step *step = &formula->steps[i];

		if (step->kind == '#' || step->kind == '$') {
			stack[depth++] = step->kind == '#' ? step->operand : inputs[step->operand];
		} else {
			depth--;
			stack[depth - 1] = apply(step->kind, stack[depth - 1], stack[depth]);
		}
	}
	return *stack;
}

void op_formula_free(struct op_formula *formula)
{
	free(formula->steps);
	*formula = (struct op_formula){ 0 };
}
