// SPDX-License-Identifier: GPL-2.0
#include "events/machine.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"
#include "driver/oprofilefs.h"
#include "events/cpuinfo.h"
#include "events/perf_pmus.h"

/* The value of "KEY=" among the words of @line; empty if there is none. */
static char *value_of(const char *line, const char *key)
{
	const char *value = strstr(line, key);

	value = value ? value + strlen(key) : "";
	return op_format("%.*s", (int)strcspn(value, " \n"), value);
}

static void ask_driver_for_cores(struct op_machine *machine)
{
	int fd = op_driver_open("pmu_info", O_RDONLY);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		struct op_core *core = op_append(machine->cores, machine->nr_cores);

		core->cpus = value_of(line, "cpus=");
		core->type = value_of(line, "type=");
		core->absent = value_of(line, "absent=");
	}
	free(line);
	fclose(file);
}

/* The kernel's Armv8 driver has a file for each event from 0x01 to 0x3f that the core declares. */
static char *absent_from(const struct op_perf_pmu *pmu, const struct op_cpu *cpu)
{
	const struct op_event_row *row;
	char *absent = op_strdup("");

	for (size_t i = 0; cpu->family == OP_CPU_ARMV8 && (row = op_event_row(cpu, i)); i++) {
		char *shorter = absent;

		if (!row->number || row->number > 0x3f || row->kind == OP_ROW_CYCLES ||
		    op_perf_pmu_lists(pmu, row->name))
			continue;
		absent = op_format("%s%s%#x", shorter, *shorter ? "," : "", row->number);
		free(shorter);
	}
	return absent;
}

static void ask_kernel_for_cores(struct op_machine *machine)
{
	size_t count;
	const struct op_perf_pmu *pmus = op_perf_pmus(&count);

	for (size_t i = 0; i < count; i++) {
		struct op_core *core = op_append(machine->cores, machine->nr_cores);

		core->cpus = op_strdup(pmus[i].cpus);
		core->type = op_strdup(op_cpuinfo_type(core->cpus) ?: "perf/generic");
		core->absent = absent_from(&pmus[i], op_find_cpu(core->type));
	}
}

void op_machine_identify(struct op_machine *machine, const char *cpu_type)
{
	bool local = !cpu_type;
	char name[64];

	*machine = (struct op_machine){};
	if (local && op_driver_read("cpu_type", name, sizeof(name)) > 0) {
		name[strcspn(name, "\n")] = '\0';
		cpu_type = name;
		ask_driver_for_cores(machine);
	} else if (local) {
		ask_kernel_for_cores(machine);
		cpu_type = op_cpuinfo_type(NULL) ?: machine->nr_cores ? "perf/generic" : "timer";
	}
	machine->cpu = op_find_cpu(cpu_type);
	if (!machine->cpu)
		op_die("unknown CPU type \"%s\"; ophelp --list-cpu-types names the known ones",
		       cpu_type);
	machine->guessed = local && !machine->nr_cores && machine->cpu->family == OP_CPU_ARMV8;
}

bool op_core_lacks(const struct op_core *core, const struct op_event_row *row, uint32_t number,
		   uint32_t unit_mask)
{
	const struct op_cpu *cpu = op_find_cpu(core->type);

	if (cpu && op_ranges_have(cpu->lacks, number))
		return true;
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

bool op_machine_has(const struct op_machine *machine, const struct op_event_row *row)
{
	for (size_t i = 0; i < machine->nr_cores; i++)
		if (op_core_lacks(&machine->cores[i], row, row->number, row->unit_mask))
			return false;
	return !op_ranges_have(machine->cpu->lacks, row->number);
}
