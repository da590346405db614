// SPDX-License-Identifier: GPL-2.0
/*
 * impostor ROUNDS: exports what CPython 3.MINOR does. Its state is words that point anywhere,
 * though mostly at one another, so that a walk gets far before it fails.
 */
#include <stdint.h>
#include <stdlib.h>

#define WORDS 4096

const unsigned long Py_Version = 3 << 24 | MINOR << 16;
char PyCode_Type[8] = "code";

void _PyEval_EvalFrameDefault(unsigned long rounds);
void PyEval_EvalCode(void);

void PyEval_EvalCode(void)
{
}

#ifdef TABLES_ALONE

/* A module's definition and its methods, as a seed for fuzzing. */
const void *methods[] = { "method", PyEval_EvalCode, (void *)1, NULL, NULL };
const void *module[] = { NULL, NULL, NULL, NULL, "module", NULL, NULL, methods };
uint64_t _PyRuntime[32] = { 1 };

void _PyEval_EvalFrameDefault(unsigned long rounds)
{
}

#else

/* Read from the file, these are offsets that pass the driver's checks. */
volatile uintptr_t _PyRuntime[WORDS] = { 8 };

static uintptr_t any_word(void)
{
	static const uintptr_t odd[] = { 0, 0,	  -1, -4096, 4096,	0x7fff0000,
					 4, 0x44, 8,  16,    0x01010101 };
	char on_stack;

	switch (random() % 16) {
	case 0 ... 2:
		return (uintptr_t)PyCode_Type;
#ifndef __powerpc__
	case 3:
		return (uintptr_t)__builtin_thread_pointer();
#endif
	case 4:
		return (uintptr_t)&on_stack + random() % 512;
	case 5 ... 7:
		return odd[random() % (sizeof(odd) / sizeof(*odd))];
	case 8:
		return (uintptr_t)_PyRuntime + random() % sizeof(_PyRuntime);
	default:
		return (uintptr_t)&_PyRuntime[random() % WORDS];
	}
}

void _PyEval_EvalFrameDefault(unsigned long rounds)
{
	while (rounds--) {
		for (int i = 0; i < WORDS; i++)
			_PyRuntime[i] = any_word();
	}
}

int main(int argc, char **argv)
{
	_PyEval_EvalFrameDefault(argc > 1 ? strtoul(argv[1], NULL, 10) : 1);
	return 0;
}

#endif
