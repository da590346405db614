/* SPDX-License-Identifier: GPL-2.0 */
/* The event tables, and the CPU types that they belong to. */
#ifndef OP_CPUS_H
#define OP_CPUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum op_row_kind {
	/* An event whose unit mask is part of its identity. */
	OP_ROW_EVENT,
	OP_ROW_CYCLES,
	/* An event that takes any unit mask; the row holds the default. */
	OP_ROW_MASKED,
	/* A name for one unit mask of the event with the same number. */
	OP_ROW_MASK,
	/* See software.h. */
	OP_ROW_SOFTWARE,
};

struct op_event_row {
	const char *name;
	const char *description;
	uint16_t number;
	uint8_t unit_mask;
	uint8_t kind;
};

enum op_cpu_family {
	OP_CPU_TIMER,
	OP_CPU_ARMV7,
	OP_CPU_ARMV8,
	OP_CPU_INTEL,
	OP_CPU_AMD,
	OP_CPU_MIPS,
	OP_CPU_RISCV,
	OP_CPU_PERF
};

struct op_cpu {
	const char *type;
	const char *name;
	enum op_cpu_family family;
	/* A bit for each table that applies. */
	uint32_t tables;
	/* As in base/ranges.h: the events of tables/arm-recommended.def that the core has, */
	const char *recommended;
	/* and the architecture's events that it lacks but is too old to declare absent. */
	const char *lacks;
};

/* Ends with a zeroed entry. */
extern const struct op_cpu op_cpus[];

const struct op_cpu *op_find_cpu(const char *cpu_type);

/* Rows count from 0, which is the cycles event. NULL after the last. */
const struct op_event_row *op_event_row(const struct op_cpu *cpu, size_t index);

/* The event that the hardware counts for this pair, or NULL. */
const struct op_event_row *op_event_by_number(const struct op_cpu *cpu, uint32_t number,
					      uint32_t unit_mask);

#endif
