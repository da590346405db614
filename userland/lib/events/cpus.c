// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"
#include "events/cpus.h"
#include "events/events.h"
#include "events/software.h"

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

static const char arm_recommended[] =
#include "tables/arm-recommended.def"
	;

static const char cortex_a55[] =
#include "tables/cortex-a55.def"
	;

static const char cortex_a73[] =
#include "tables/cortex-a73.def"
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

static const char mips_events[] =
#include "tables/mips.def"
	;

static const char mips_24k_events[] =
#include "tables/mips-24k.def"
	;

static const char mips_74k_events[] =
#include "tables/mips-74k.def"
	;

static const char riscv_events[] =
#include "tables/riscv.def"
	;

/* Those that hold a cycles event come first. */
enum table {
	ARMV7,
	ARMV8_CYCLES,
	INTEL,
	AMD,
	PERF,
	MIPS_COMMON,
	RISCV,
	ARM_COMMON,
	ARM_PMUV2,
	ARMV8,
	ARM_RECOMMENDED,
	CORTEX_A8,
	CORTEX_A9,
	CORTEX_A53,
	CORTEX_A55,
	CORTEX_A73,
	CORTEX_PREFETCH,
	AMD_K8,
	AMD_ZEN,
	MIPS_24K,
	MIPS_74K,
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
	[ARM_RECOMMENDED] = { .text = arm_recommended },
	[CORTEX_A8] = { .text = cortex_a8 },
	[CORTEX_A9] = { .text = cortex_a9 },
	[CORTEX_A53] = { .text = cortex_a53 },
	[CORTEX_A55] = { .text = cortex_a55 },
	[CORTEX_A73] = { .text = cortex_a73 },
	[CORTEX_PREFETCH] = { .text = cortex_prefetch },
	[AMD_K8] = { .text = amd_k8 },
	[AMD_ZEN] = { .text = amd_zen },
	[MIPS_COMMON] = { .text = mips_events },
	[MIPS_24K] = { .text = mips_24k_events },
	[MIPS_74K] = { .text = mips_74k_events },
	[RISCV] = { .text = riscv_events },
};

#define BIT(n) (1U << (n))
#define PMUV1 (BIT(ARMV7) | BIT(ARM_COMMON))
#define PMUV2 (PMUV1 | BIT(ARM_PMUV2))
#define PMUV3 (BIT(ARMV8_CYCLES) | BIT(ARM_COMMON) | BIT(ARM_PMUV2) | BIT(ARMV8))
#define LIKE_24K (BIT(MIPS_COMMON) | BIT(MIPS_24K))
#define BEFORE_ZEN (BIT(AMD) | BIT(AMD_K8))

/* Which of the recommended events each core has. Later cores share the list of an earlier one. */
#define A7_HAS "0x60-0x61,0x86-0x87"
#define A15_HAS                                                                  \
	"0x40-0x43,0x46-0x48,0x4c-0x4d,0x50-0x53,0x56-0x58,0x60-0x6a,0x6c-0x6e," \
	"0x70-0x76,0x78-0x7a,0x7c-0x7e"
#define A17_HAS "0x40-0x41,0x50-0x51,0x76"
#define A34_HAS "0x60-0x61,0x7a,0x86-0x87"
#define A35_HAS "0x60-0x61,0x73-0x75,0x77,0x7a,0x86-0x87"
#define A55_HAS "0x40-0x45,0x50-0x53,0x60-0x61,0x66-0x67,0x70-0x7a,0x86-0x87,0xa0,0xa2"
#define A57_HAS                                                                  \
	"0x40-0x43,0x46-0x48,0x4c-0x4d,0x50-0x53,0x56-0x58,0x60-0x6a,0x6c-0x6e," \
	"0x70-0x7a,0x7c-0x7e,0x81-0x84,0x86-0x88,0x8a-0x91"
#define A73_HAS                                                             \
	"0x40-0x41,0x50-0x51,0x56-0x58,0x62-0x67,0x6a,0x6c,0x6e,0x70-0x75," \
	"0x77,0x7a,0x7c-0x7e,0x8a"
#define A75_HAS                                                             \
	"0x40-0x41,0x46-0x48,0x50-0x51,0x56-0x58,0x60-0x61,0x66-0x67,0x6a," \
	"0x6c-0x75,0x77,0x7a,0x7c-0x7e,0x81,0x8a,0xa0,0xa2"
#define A76_HAS                                                                  \
	"0x40-0x48,0x4c-0x53,0x56-0x58,0x5c-0x61,0x66-0x6a,0x6c-0x7a,0x7c-0x7e," \
	"0x81-0x84,0x86-0x88,0x8a-0x91,0xa0"
#define A78_HAS                                                                  \
	"0x40-0x48,0x4c-0x53,0x56-0x58,0x5c-0x61,0x66-0x6a,0x6c-0x71,0x73-0x7a," \
	"0x7c-0x7e,0x81-0x84,0x86-0x88,0x8a-0x91,0xa0"

#define ARMV7_CORE(type, name, tables, has, lacks)                  \
	{                                                           \
		"arm/" type, name, OP_CPU_ARMV7, tables, has, lacks \
	}
#define ARMV8_CORE(type, name, own_tables, has)                                \
	{                                                                      \
		"arm/" type, name, OP_CPU_ARMV8, PMUV3 | (own_tables), has, "" \
	}
#define OTHER_CPU(type, name, family, tables)      \
	{                                          \
		type, name, family, tables, "", "" \
	}

const struct op_cpu op_cpus[] = {
	/* Only so that a request for cycles can be recognised. */
	OTHER_CPU("timer", "CPU with timer interrupt", OP_CPU_TIMER, BIT(ARMV8_CYCLES)),
	ARMV7_CORE("armv7", "ARM Cortex-A8", PMUV1 | BIT(CORTEX_A8), "", ""),
	ARMV7_CORE("armv7-ca5", "ARM Cortex-A5", PMUV2 | BIT(CORTEX_PREFETCH), "", "0x16-0x1d"),
	ARMV7_CORE("armv7-ca7", "ARM Cortex-A7", PMUV2 | BIT(CORTEX_PREFETCH), A7_HAS, "0x1a-0x1c"),
	ARMV7_CORE("armv7-ca9", "ARM Cortex-A9", PMUV1 | BIT(CORTEX_A9), "", "0x08,0x0e"),
	ARMV7_CORE("armv7-ca15", "ARM Cortex-A15", PMUV2, A15_HAS, "0x06-0x07,0x0c-0x0f"),
	ARMV7_CORE("armv7-ca17", "ARM Cortex-A17", PMUV2, A17_HAS, "0x0c"),
	ARMV7_CORE("armv7-generic", "ARMv7", PMUV2, "", ""),
	ARMV8_CORE("armv8", "Armv8", 0, ""),
	ARMV8_CORE("armv8-ca34", "ARM Cortex-A34", 0, A34_HAS),
	ARMV8_CORE("armv8-ca35", "ARM Cortex-A35", 0, A35_HAS),
	ARMV8_CORE("armv8-ca53", "ARM Cortex-A53", BIT(CORTEX_A53) | BIT(CORTEX_PREFETCH), A34_HAS),
	ARMV8_CORE("armv8-ca55", "ARM Cortex-A55", BIT(CORTEX_A55), A55_HAS),
	ARMV8_CORE("armv8-ca57", "ARM Cortex-A57", 0, A57_HAS),
	ARMV8_CORE("armv8-ca72", "ARM Cortex-A72", 0, A57_HAS),
	ARMV8_CORE("armv8-ca73", "ARM Cortex-A73", BIT(CORTEX_A73), A73_HAS),
	ARMV8_CORE("armv8-ca75", "ARM Cortex-A75", BIT(CORTEX_A73), A75_HAS),
	ARMV8_CORE("armv8-ca76", "ARM Cortex-A76", 0, A76_HAS),
	ARMV8_CORE("armv8-ca77", "ARM Cortex-A77", 0, A76_HAS),
	ARMV8_CORE("armv8-ca78", "ARM Cortex-A78", 0, A78_HAS),
	ARMV8_CORE("armv8-ca510", "ARM Cortex-A510", BIT(CORTEX_A55), A55_HAS),
	ARMV8_CORE("armv8-ca520", "ARM Cortex-A520", 0, ""),
	ARMV8_CORE("armv8-ca710", "ARM Cortex-A710", 0, A78_HAS),
	ARMV8_CORE("armv8-ca715", "ARM Cortex-A715", 0, ""),
	ARMV8_CORE("armv8-ca720", "ARM Cortex-A720", 0, ""),
	ARMV8_CORE("armv8-ca725", "ARM Cortex-A725", 0, ""),
	ARMV8_CORE("armv8-cx1", "ARM Cortex-X1", 0, A78_HAS),
	ARMV8_CORE("armv8-cx2", "ARM Cortex-X2", 0, A78_HAS),
	ARMV8_CORE("armv8-cx3", "ARM Cortex-X3", 0, ""),
	ARMV8_CORE("armv8-cx4", "ARM Cortex-X4", 0, ""),
	ARMV8_CORE("armv8-cx925", "ARM Cortex-X925", 0, ""),
	ARMV8_CORE("armv8-nn1", "ARM Neoverse N1", 0, A78_HAS),
	ARMV8_CORE("armv8-nn2", "ARM Neoverse N2", 0, A78_HAS),
	ARMV8_CORE("armv8-nn3", "ARM Neoverse N3", 0, ""),
	ARMV8_CORE("armv8-nv1", "ARM Neoverse V1", 0, A78_HAS),
	ARMV8_CORE("armv8-nv2", "ARM Neoverse V2", 0, A78_HAS),
	ARMV8_CORE("armv8-nv3", "ARM Neoverse V3", 0, ""),
	ARMV8_CORE("armv8-xgene", "APM X-Gene", 0, ""),
	ARMV8_CORE("armv8-thunderx2", "Cavium ThunderX2", 0, ""),
	OTHER_CPU("i386/arch_perfmon", "Intel Architectural Perfmon", OP_CPU_INTEL, BIT(INTEL)),
	OTHER_CPU("x86-64/hammer", "AMD64 processors", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/family10", "AMD64 family10", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/family11h", "AMD64 family11h", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/family12h", "AMD64 family12h", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/family14h", "AMD64 family14h", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/family15h", "AMD64 family15h", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/generic", "AMD64 generic", OP_CPU_AMD, BEFORE_ZEN),
	OTHER_CPU("x86-64/zen", "AMD Zen", OP_CPU_AMD, BIT(AMD) | BIT(AMD_ZEN)),
	OTHER_CPU("mips/24K", "MIPS 24K", OP_CPU_MIPS, LIKE_24K),
	OTHER_CPU("mips/34K", "MIPS 34K", OP_CPU_MIPS, LIKE_24K),
	OTHER_CPU("mips/1004K", "MIPS 1004K", OP_CPU_MIPS, LIKE_24K),
	OTHER_CPU("mips/interAptiv", "MIPS interAptiv", OP_CPU_MIPS, LIKE_24K),
	OTHER_CPU("mips/74K", "MIPS 74K", OP_CPU_MIPS, BIT(MIPS_COMMON) | BIT(MIPS_74K)),
	OTHER_CPU("riscv/sbi", "RISC-V with SBI counters", OP_CPU_RISCV, BIT(RISCV)),
	OTHER_CPU("perf/generic", "CPU with kernel perf counters", OP_CPU_PERF, BIT(PERF)),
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

struct cpu_rows {
	const struct op_event_row **rows;
	size_t count;
};

static void gather_rows(const struct op_cpu *cpu, struct cpu_rows *list)
{
	for (size_t table = 0; table < ARRAY_SIZE(tables); table++) {
		if (table != ARM_RECOMMENDED && !(cpu->tables & BIT(table)))
			continue;
		if (!tables[table].count)
			parse_rows(&tables[table]);
		for (size_t i = 0; i < tables[table].count; i++) {
			const struct op_event_row *row = &tables[table].rows[i];

			if (table != ARM_RECOMMENDED ||
			    op_ranges_have(cpu->recommended, row->number))
				*op_append(list->rows, list->count) = row;
		}
	}
}

const struct op_event_row *op_event_row(const struct op_cpu *cpu, size_t index)
{
	static struct cpu_rows lists[ARRAY_SIZE(op_cpus)];
	struct cpu_rows *list = &lists[cpu - op_cpus];

	if (!list->count)
		gather_rows(cpu, list);
	return index < list->count ? list->rows[index] : NULL;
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
	const struct op_event_row *event = op_software_row(number);

	if (!event && cpu && cpu->family != OP_CPU_TIMER)
		event = op_event_by_number(cpu, number, unit_mask);
	if (!event)
		return false;
	label->name = event->name;
	label->description = event->description;
	label->mask_description = describe_mask(cpu, event, unit_mask);
	label->counts_cycles = event->kind == OP_ROW_CYCLES;
	return true;
}
