// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "labels.h"

/* In front, where it overrides any earlier one with its key. */
static void add_label(struct op_run *run, const char *key, const char *value)
{
	char *earlier = run->labels;

	run->labels = op_format("%s%s\n%s", key, value, earlier);
	free(earlier);
}

static void add_system(struct op_run *run)
{
	FILE *file = fopen("/etc/os-release", "re") ?: fopen("/usr/lib/os-release", "re");
	char line[256];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		char *value = line;
		int key = word_index("ID|VERSION_ID", strsep(&value, "="));

		if (key < 0 || !value)
			continue;
		value += strspn(value, "\"'");
		add_label(run, key ? "os_version=" : "os=", strsep(&value, "\"'\r\n"));
	}
	fclose(file);
}

void label_run(struct op_run *run, const struct options *options)
{
	struct utsname system;

	*run->labels = '\0';
	if (!options->replay && !uname(&system)) {
		free(run->host);
		run->host = op_strdup(strcmp(system.nodename, "(none)") ? system.nodename : "");
		add_label(run, "kernel=", system.release);
		add_system(run);
	}
	for (size_t i = 0; i < options->labels.count; i++)
		add_label(run, "", options->labels.items[i]);
}
