/* SPDX-License-Identifier: GPL-2.0 */
/* The files for compilers and linkers. Each holds one event's samples in one program or library. */
#ifndef OP_EXPORT_TOOLCHAIN_H
#define OP_EXPORT_TOOLCHAIN_H

#include "profile/profile.h"

struct op_hot_place {
	uint64_t address;
	uint64_t samples;
};

struct op_hot_function {
	const struct op_symbol *symbol;
	struct op_binary *binary;
	uint64_t samples;
	struct op_hot_place *places;
	size_t nr_places;
};

struct op_hot_code {
	const char *image;
	const struct op_event *event;
	/* The hottest first. */
	struct op_hot_function *functions;
	size_t nr_functions;
};

/* Dies if the profile has no such code. Warns of what it leaves out. */
void op_find_hot_code(struct op_hot_code *code, const struct op_profile *profile);
void op_hot_code_free(struct op_hot_code *code);

/* None of these formats can quote a name, and each is split at spaces and lines. */
bool op_is_plain_symbol(const char *name);

void op_write_llvm_sample(const struct op_hot_code *code, FILE *out);
void op_write_bolt(const struct op_hot_code *code, FILE *out);
void op_write_symbol_order(const struct op_hot_code *code, FILE *out);

#endif
