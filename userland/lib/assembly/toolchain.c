// SPDX-License-Identifier: GPL-2.0
/* Finding an objdump that knows an image's architecture. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "assembly/assembly.h"
#include "assembly/toolchain.h"
#include "base/child.h"

/* objdump's help ends with the list of its architectures. */
static bool knows(const char *program, const struct op_target *target)
{
	const char *const argv[] = { program, "--help", NULL };
	struct op_child child;
	bool found = false;
	char word[64];

	if (op_child_start(&child, argv, -1, true))
		return false;
	while (fscanf(child.output, "%63s", word) == 1)
		found |= !strcmp(word, target->objdump_name);
	return op_child_finish(&child) && found;
}

/* Buildroot, Yocto and vendors each put their own words in a toolchain's name. */
static void add_from_path(struct op_words *candidates, const struct op_target *target)
{
	const char *path = getenv("PATH");

	while (path && *(path += strspn(path, ":"))) {
		int length = strcspn(path, ":");
		char *pattern = op_format("%.*s/%s-objdump", length, path, target->name_glob);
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

static char *search(const struct op_target *target)
{
	struct op_words candidates = { 0 };
	char *result = NULL;

	if (getenv("OBJDUMP"))
		op_words_add(&candidates, getenv("OBJDUMP"));
	if (getenv("CROSS_COMPILE"))
		*op_append(candidates.items, candidates.count) =
			op_format("%sobjdump", getenv("CROSS_COMPILE"));
	add_from_path(&candidates, target);
	op_words_add(&candidates, "objdump");
	for (size_t i = 0; !result && i < candidates.count; i++) {
		if (knows(candidates.items[i], target))
			result = op_strdup(candidates.items[i]);
	}
	op_words_free(&candidates);
	return result;
}

const char *op_find_objdump(const struct op_target *target, struct op_error *error)
{
	/* A search runs programs, so it is made once for each target. */
	static struct finding {
		const struct op_target *target;
		char *program;
	} * found;
	static size_t nr_found;
	size_t i = 0;

	if (!target->objdump_name)
		return getenv("OBJDUMP") ?: "objdump";
	while (i < nr_found && found[i].target != target)
		i++;
	if (i == nr_found)
		*op_append(found, nr_found) = (struct finding){ target, search(target) };
	if (!found[i].program)
		op_fail(error,
			"no objdump for %s was found: install %s-objdump, or name one with --objdump=PROGRAM",
			target->objdump_name, target->usual_toolchain);
	return found[i].program;
}
