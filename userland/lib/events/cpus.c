// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/base.h"
#include "events/cpus.h"
#include "events/events.h"

/*
 * A line of tables/NAME.def gives number, unit mask, name and description. A table is kept
 * as text until it is used: rows of pointers would take four times the room in the program.
 */
#define ROW(kind, number, mask, name, text) #kind " " #number " " #mask " " #name "\0" text "\0"
#define EVENT(...) ROW(E, __VA_ARGS__)
#define CYCLES(...) ROW(C, __VA_ARGS__)
#define MASKED(...) ROW(D, __VA_ARGS__)
#define MASK(...) ROW(M, __VA_ARGS__)
/* In the order of enum op_row_kind. */
static const char kind_letters[] = "ECDM";

static const char armv7[] =
#include "tables/armv7.def"
	;

static const char armv8_cycles[] =
#include "tables/armv8-cycles.def"
	;

static const char intel[] =
#include "tables/intel.def"
	;

static const char amd[] =
#include "tables/amd.def"
	;

static const char perf[] =
#include "tables/perf.def"
	;

static const char arm_common[] =
#include "tables/arm-common.def"
	;

static const char arm_pmuv2[] =
#include "tables/arm-pmuv2.def"
	;

static const char armv8[] =
#include "tables/armv8.def"
	;

static const char cortex_a8[] =
#include "tables/cortex-a8.def"
	;

static const char cortex_a9[] =
#include "tables/cortex-a9.def"
	;

static const char cortex_a15[] =
#include "tables/cortex-a15.def"
	;

static const char cortex_a53[] =
#include "tables/cortex-a53.def"
	;

static const char cortex_prefetch[] =
#include "tables/cortex-prefetch.def"
	;

static const char amd_k8[] =
#include "tables/amd-k8.def"
	;

static const char amd_zen[] =
#include "tables/amd-zen.def"
	;

/* Those that hold a cycles event come first. */
enum table {
	ARMV7,
	ARMV8_CYCLES,
	INTEL,
	AMD,
	PERF,
	ARM_COMMON,
	ARM_PMUV2,
	ARMV8,
	CORTEX_A8,
	CORTEX_A9,
	CORTEX_A15,
	CORTEX_A53,
	CORTEX_PREFETCH,
	AMD_K8,
	AMD_ZEN,
};

static struct table_rows {
	const char *text;
	struct op_event_row *rows;
	size_t count;
} tables[] = {
	[ARMV7] = { .text = armv7 },
	[ARMV8_CYCLES] = { .text = armv8_cycles },
	[INTEL] = { .text = intel },
	[AMD] = { .text = amd },
	[PERF] = { .text = perf },
	[ARM_COMMON] = { .text = arm_common },
	[ARM_PMUV2] = { .text = arm_pmuv2 },
	[ARMV8] = { .text = armv8 },
	[CORTEX_A8] = { .text = cortex_a8 },
	[CORTEX_A9] = { .text = cortex_a9 },
	[CORTEX_A15] = { .text = cortex_a15 },
	[CORTEX_A53] = { .text = cortex_a53 },
	[CORTEX_PREFETCH] = { .text = cortex_prefetch },
	[AMD_K8] = { .text = amd_k8 },
	[AMD_ZEN] = { .text = amd_zen },
};

#define BIT(n) (1U << (n))
#define PMUV1 (BIT(ARMV7) | BIT(ARM_COMMON))
#define PMUV2 (PMUV1 | BIT(ARM_PMUV2))
#define PMUV3 (BIT(ARMV8_CYCLES) | BIT(ARM_COMMON) | BIT(ARM_PMUV2) | BIT(ARMV8))
#define BEFORE_ZEN (BIT(AMD) | BIT(AMD_K8))
/* Events 0x16 to 0x1d. */
#define CORTEX_A5_LACKS 0x3fc00000

const struct op_cpu op_cpus[] = {
	/* Only so that a request for cycles can be recognised. */
	{ "timer", "CPU with timer interrupt", OP_CPU_TIMER, BIT(ARMV8_CYCLES), 0 },
	{ "arm/armv7", "ARM Cortex-A8", OP_CPU_ARMV7, PMUV1 | BIT(CORTEX_A8), 0 },
	{ "arm/armv7-ca5", "ARM Cortex-A5", OP_CPU_ARMV7, PMUV2 | BIT(CORTEX_PREFETCH),
	  CORTEX_A5_LACKS },
	{ "arm/armv7-ca7", "ARM Cortex-A7", OP_CPU_ARMV7, PMUV2, 0 },
	{ "arm/armv7-ca9", "ARM Cortex-A9", OP_CPU_ARMV7, PMUV1 | BIT(CORTEX_A9),
	  BIT(0x08) | BIT(0x0e) },
	{ "arm/armv7-ca15", "ARM Cortex-A15", OP_CPU_ARMV7, PMUV2 | BIT(CORTEX_A15), 0 },
	{ "arm/armv7-ca17", "ARM Cortex-A17", OP_CPU_ARMV7, PMUV2, 0 },
	{ "arm/armv7-generic", "ARMv7", OP_CPU_ARMV7, PMUV2, 0 },
	{ "arm/armv8", "Armv8", OP_CPU_ARMV8, PMUV3, 0 },
	{ "arm/armv8-ca53", "ARM Cortex-A53", OP_CPU_ARMV8,
	  PMUV3 | BIT(CORTEX_A53) | BIT(CORTEX_PREFETCH), 0 },
	{ "arm/armv8-ca57", "ARM Cortex-A57", OP_CPU_ARMV8, PMUV3 | BIT(CORTEX_A15), 0 },
	{ "arm/armv8-xgene", "APM X-Gene", OP_CPU_ARMV8, PMUV3, 0 },
	{ "arm/armv8-thunderx2", "Cavium ThunderX2", OP_CPU_ARMV8, PMUV3, 0 },
	{ "i386/arch_perfmon", "Intel Architectural Perfmon", OP_CPU_INTEL, BIT(INTEL), 0 },
	{ "x86-64/hammer", "AMD64 processors", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/family10", "AMD64 family10", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/family11h", "AMD64 family11h", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/family12h", "AMD64 family12h", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/family14h", "AMD64 family14h", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/family15h", "AMD64 family15h", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/generic", "AMD64 generic", OP_CPU_AMD, BEFORE_ZEN, 0 },
	{ "x86-64/zen", "AMD Zen", OP_CPU_AMD, BIT(AMD) | BIT(AMD_ZEN), 0 },
	{ "perf/generic", "CPU with kernel perf counters", OP_CPU_PERF, BIT(PERF), 0 },
	{}
};

const struct op_cpu *op_find_cpu(const char *cpu_type)
{
	for (const struct op_cpu *cpu = op_cpus; cpu->type; cpu++)
		if (!strcmp(cpu->type, cpu_type))
			return cpu;
	return NULL;
}

static void parse_rows(struct table_rows *table)
{
	for (const char *text = table->text; *text; text += strlen(text) + 1) {
		struct op_event_row *row = op_append(table->rows, table->count);
		char *rest;

		row->kind = strchr(kind_letters, *text) - kind_letters;
		row->number = strtoul(text + 1, &rest, 0);
		row->unit_mask = strtoul(rest, &rest, 0);
		row->name = rest + 1;
		row->description = row->name + strlen(row->name) + 1;
		text = row->description;
	}
}

const struct op_event_row *op_event_row(const struct op_cpu *cpu, size_t index)
{
	for (size_t table = 0; table < ARRAY_SIZE(tables); table++) {
		if (!(cpu->tables & BIT(table)))
			continue;
		if (!tables[table].count)
			parse_rows(&tables[table]);
		if (index < tables[table].count)
			return &tables[table].rows[index];
		index -= tables[table].count;
	}
	return NULL;
}

const struct op_event_row *op_event_by_number(const struct op_cpu *cpu, uint32_t number,
					      uint32_t unit_mask)
{
	const struct op_event_row *row, *any_mask = NULL;

	for (size_t i = 0; (row = op_event_row(cpu, i)); i++) {
		if (row->number != number || row->kind == OP_ROW_MASK)
			continue;
		if (row->unit_mask == unit_mask)
			return row;
		if (row->kind == OP_ROW_MASKED)
			any_mask = row;
	}
	return any_mask;
}

const char *op_cpu_name(const char *cpu_type)
{
	const struct op_cpu *cpu = op_find_cpu(cpu_type);

	return cpu ? cpu->name : cpu_type;
}

static const char *describe_mask(const struct op_cpu *cpu, const struct op_event_row *event,
				 uint32_t unit_mask)
{
	const struct op_event_row *row;

	if (event->kind != OP_ROW_MASKED)
		return "No unit mask";
	for (size_t i = 0; (row = op_event_row(cpu, i)); i++)
		if (row->kind == OP_ROW_MASK && row->number == event->number &&
		    row->unit_mask == unit_mask)
			return row->description;
	return unit_mask == event->unit_mask ? "Default mask" : "Chosen mask";
}

bool op_event_label(const char *cpu_type, uint32_t number, uint32_t unit_mask,
		    struct op_event_label *label)
{
	const struct op_cpu *cpu = op_find_cpu(cpu_type);
	const struct op_event_row *event;

	if (!cpu || cpu->family == OP_CPU_TIMER)
		return false;
	event = op_event_by_number(cpu, number, unit_mask);
	if (!event)
		return false;
	label->name = event->name;
	label->description = event->description;
	label->mask_description = describe_mask(cpu, event, unit_mask);
	label->counts_cycles = event->kind == OP_ROW_CYCLES;
	return true;
}
