/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of sampled code, as objdump gives them. */
#ifndef OP_ASSEMBLY_H
#define OP_ASSEMBLY_H

#include "profile/profile.h"

/* One line of objdump's output. A remark has the address of the instruction before it. */
struct op_listed_line {
	uint64_t address;
	char *text;
	bool is_instruction;
};

/* A function of one image, with its sampled locations in order of address. */
struct op_routine {
	uint32_t image;
	uint32_t function;
	/* For code with no symbol: a stretch that holds samples, with no name. */
	struct op_symbol symbol;
	const uint32_t *locations;
	size_t nr_locations;
	/* Its own samples, for each group. */
	uint64_t *counts;
	struct op_listed_line *lines;
	size_t nr_lines;
};

/* In order of image and address. */
struct op_routines {
	struct op_routine *items;
	size_t count;
	uint32_t *locations;
};

/* Zeroed, it stands for whichever objdump knows the image's architecture. */
struct op_objdump {
	const char *program;
	struct op_words parameters;
};

/* Those with samples of their own, as far as -i and -e let them be listed. */
void op_collect_routines(struct op_routines *routines, const struct op_profile *profile);
/* Drops those for which @is_kept is false. */
void op_keep_routines(struct op_routines *routines,
		      bool (*is_kept)(const void *context, const struct op_routine *routine),
		      const void *context);
/* Fills in their lines, and adds a sentence to @problems for what fails. False if all does. */
bool op_disassemble(struct op_routines *routines, const struct op_profile *profile,
		    const struct op_objdump *objdump, struct op_words *problems);
void op_routines_free(struct op_routines *routines);

/* An instruction takes the samples from its own address up to the next one's. */
uint64_t op_instruction_end(const struct op_routine *routine, size_t line);

#endif
