// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "pmu.h"

static FILE *open_driver_file(const char *name)
{
	const char *mount = getenv("OPROFILEFS");
	char *path = op_format("%s/%s", mount ? mount : "/dev/oprofile", name);
	FILE *file = fopen(path, "r");

	free(path);
	return file;
}

/* The value of "KEY=" among the words of @line; empty if there is none. */
static char *value_of(const char *line, const char *key)
{
	const char *value = strstr(line, key);

	value = value ? value + strlen(key) : "";
	return op_format("%.*s", (int)strcspn(value, " \n"), value);
}

static void read_core_types(struct pmu *pmu)
{
	FILE *file = open_driver_file("pmu_info");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		struct core_type *core = op_append(pmu->cores, pmu->nr_cores);
		char *counters = value_of(line, "counters=");

		core->cpus = value_of(line, "cpus=");
		core->type = value_of(line, "type=");
		core->absent = value_of(line, "absent=");
		core->counters = strtoul(counters, NULL, 10);
		free(counters);
	}
	free(line);
	fclose(file);
}

void pmu_identify(struct pmu *pmu, const char *cpu_type)
{
	char name[64] = "";

	if (!cpu_type) {
		FILE *file = open_driver_file("cpu_type");

		if (!file || !fgets(name, sizeof(name), file))
			op_die("cannot read the CPU type (%s): run opcontrol --init, or give --cpu-type",
			       strerror(errno));
		fclose(file);
		name[strcspn(name, "\n")] = '\0';
		cpu_type = name;
		read_core_types(pmu);
	}
	pmu->cpu = op_find_cpu(cpu_type);
	if (!pmu->cpu)
		op_die("unknown CPU type \"%s\"; --list-cpu-types names the known ones", cpu_type);
}

bool cpu_lacks(const struct op_cpu *cpu, uint32_t number)
{
	return number < 32 && cpu->lacks & 1U << number;
}

bool core_lacks(const struct core_type *core, const struct op_event_row *row, uint32_t number,
		uint32_t unit_mask)
{
	const struct op_cpu *cpu = op_find_cpu(core->type);

	/* Another kind of core may give the same number to a different event. */
	if (cpu && row && op_event_by_number(cpu, number, unit_mask) != row)
		return true;
	for (char *next = core->absent; *next; next += !!*next) {
		unsigned long absent = strtoul(next, &next, 0);
		unsigned long absent_mask = *next == '/' ? strtoul(next + 1, &next, 0) : 0;

		if (absent == number && absent_mask == unit_mask)
			return true;
	}
	return false;
}
