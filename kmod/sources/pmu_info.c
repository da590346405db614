// SPDX-License-Identifier: GPL-2.0
/* Keeps each CPU's description, and prints /dev/oprofile/pmu_info. */
#include <linux/percpu.h>
#include <linux/perf_event.h>

#include "sources/pmu_info.h"

static struct op_pmu_info __percpu *pmus;
u32 op_cycles_event = PERF_COUNT_HW_CPU_CYCLES;

int op_pmu_info_init(void)
{
	pmus = alloc_percpu(struct op_pmu_info);
	return pmus ? 0 : -ENOMEM;
}

void op_pmu_info_exit(void)
{
	free_percpu(pmus);
}

struct op_pmu_info *op_pmu_of(unsigned int cpu)
{
	return per_cpu_ptr(pmus, cpu);
}

bool op_counts_cycles(const struct op_stream_event *event)
{
	return event->number == op_cycles_event && !event->unit_mask && !event->extra;
}

static bool same_core_type(unsigned int a, unsigned int b)
{
	return !memcmp(op_pmu_of(a), op_pmu_of(b), sizeof(struct op_pmu_info));
}

unsigned int op_first_cpu_like(unsigned int cpu)
{
	unsigned int other;

	for_each_possible_cpu(other) {
		if (same_core_type(cpu, other))
			break;
	}
	return other;
}

static void show_core_type(struct seq_file *out, const struct cpumask *cpus)
{
	const struct op_pmu_info *pmu = op_pmu_of(cpumask_first(cpus));
	unsigned int i;

	seq_printf(out, "cpus=%*pbl type=%s counters=%u absent=", cpumask_pr_args(cpus),
		   pmu->cpu_type, pmu->nr_counters);
	for (i = 0; i < pmu->nr_absent; i++) {
		seq_printf(out, "%s0x%x", i ? "," : "", pmu->absent[i] & 0xffff);
		if (pmu->absent[i] >> 16)
			seq_printf(out, "/0x%x", pmu->absent[i] >> 16);
	}
	seq_putc(out, '\n');
}

void op_show_pmus(struct seq_file *out)
{
	unsigned int cpu, other;
	cpumask_var_t alike;

	if (!zalloc_cpumask_var(&alike, GFP_KERNEL))
		return;
	for_each_possible_cpu(cpu) {
		if (!op_pmu_of(cpu)->cpu_type || op_first_cpu_like(cpu) != cpu)
			continue;
		cpumask_clear(alike);
		for_each_possible_cpu(other) {
			if (same_core_type(cpu, other))
				cpumask_set_cpu(other, alike);
		}
		show_core_type(out, alike);
	}
	free_cpumask_var(alike);
}
