// SPDX-License-Identifier: GPL-2.0
/* Finding an objdump that knows an image's architecture. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "assembly/assembly.h"
#include "assembly/machine.h"
#include "base/child.h"

static const struct op_toolchain machines[] = {
	{ EM_AARCH64, "aarch64", "aarch64*", "aarch64-linux-gnu", true },
	{ EM_ARM, "arm", "arm*", "arm-linux-gnueabihf", true },
	{ EM_X86_64, "i386:x86-64", "x86_64*", "x86_64-linux-gnu", true },
	{ EM_386, "i386", "i?86*", "i686-linux-gnu", true },
	{ EM_RISCV, "riscv", "riscv*", "riscv64-linux-gnu", false },
	{ EM_MIPS, "mips", "mips*", "mips-linux-gnu", false },
	{ EM_PPC, "powerpc:common", "powerpc*", "powerpc-linux-gnu", false },
	{ EM_PPC64, "powerpc:common64", "powerpc*", "powerpc64le-linux-gnu", false },
};

const struct op_toolchain *op_toolchain_of(unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i].number == number)
			return &machines[i];
	}
	return NULL;
}

/* objdump's help ends with the list of its architectures. */
static bool knows(const char *program, const struct op_toolchain *machine)
{
	const char *const argv[] = { program, "--help", NULL };
	struct op_child child;
	bool found = false;
	char word[64];

	if (op_child_start(&child, argv, -1, true))
		return false;
	while (fscanf(child.output, "%63s", word) == 1)
		found |= !strcmp(word, machine->architecture);
	return op_child_finish(&child) && found;
}

/* Buildroot, Yocto and vendors each put their own words in a toolchain's name. */
static void add_from_path(struct op_words *candidates, const struct op_toolchain *machine)
{
	const char *path = getenv("PATH");

	while (path && *(path += strspn(path, ":"))) {
		int length = strcspn(path, ":");
		char *pattern = op_format("%.*s/%s-objdump", length, path, machine->prefix);
		glob_t found = { 0 };

		if (!glob(pattern, 0, NULL, &found)) {
			for (size_t i = 0; i < found.gl_pathc; i++)
				op_words_add(candidates, found.gl_pathv[i]);
		}
		globfree(&found);
		free(pattern);
		path += length;
	}
}

static char *search(const struct op_toolchain *machine)
{
	struct op_words candidates = { 0 };
	char *result = NULL;

	if (getenv("OBJDUMP"))
		op_words_add(&candidates, getenv("OBJDUMP"));
	if (getenv("CROSS_COMPILE"))
		*op_append(candidates.items, candidates.count) =
			op_format("%sobjdump", getenv("CROSS_COMPILE"));
	add_from_path(&candidates, machine);
	op_words_add(&candidates, "objdump");
	for (size_t i = 0; !result && i < candidates.count; i++) {
		if (knows(candidates.items[i], machine))
			result = op_strdup(candidates.items[i]);
	}
	op_words_free(&candidates);
	return result;
}

const char *op_find_objdump(const struct op_toolchain *machine, struct op_error *error)
{
	static char *found[ARRAY_SIZE(machines)];

	if (!machine)
		return getenv("OBJDUMP") ?: "objdump";
	if (!found[machine - machines])
		found[machine - machines] = search(machine);
	if (!found[machine - machines])
		op_fail(error,
			"no objdump for %s was found: install %s-objdump, or name one with --objdump=PROGRAM",
			machine->architecture, machine->usual_toolchain);
	return found[machine - machines];
}
