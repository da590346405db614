// SPDX-License-Identifier: GPL-2.0
/* The text of /dev/oprofile/diagnosis: how samples are taken, and why not some better way. */
#include <linux/mutex.h>
#include <linux/string.h>

#include "core.h"

#define MAX_LINES 8
#define LINE_SIZE 512

static const char *const prefixes[] = {
	[OP_VERDICT_OK] = "ok",
	[OP_VERDICT_WARNING] = "warning",
	[OP_VERDICT_ERROR] = "error",
};

static DEFINE_MUTEX(diagnosis_lock);
static char finding[LINE_SIZE - 128];
static unsigned int nr_lines;
static struct {
	enum op_verdict verdict;
	char text[LINE_SIZE];
} lines[MAX_LINES];

void op_diagnosis_clear(void)
{
	mutex_lock(&diagnosis_lock);
	nr_lines = 0;
	finding[0] = '\0';
	mutex_unlock(&diagnosis_lock);
}

void op_finding(const char *format, ...)
{
	va_list arguments;

	mutex_lock(&diagnosis_lock);
	va_start(arguments, format);
	/* The first is kept: other CPUs usually have the same thing to say. */
	if (!finding[0])
		vsnprintf(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	mutex_unlock(&diagnosis_lock);
}

static int post_note(const char *text)
{
	struct op_note_record note = {};

	return op_outbox_post(OP_RECORD_NOTE, &note, sizeof(note), text);
}

void op_verdict(enum op_verdict verdict, const char *format, ...)
{
	va_list arguments;
	size_t length;
	char *text;

	mutex_lock(&diagnosis_lock);
	/* When full, the last line gives way: an error must always be seen. */
	nr_lines = min(nr_lines + 1, (unsigned int)MAX_LINES);
	lines[nr_lines - 1].verdict = verdict;
	text = lines[nr_lines - 1].text;
	va_start(arguments, format);
	length = vscnprintf(text, LINE_SIZE, format, arguments);
	va_end(arguments);
	if (finding[0])
		snprintf(text + length, LINE_SIZE - length, ": %s", finding);
	finding[0] = '\0';
	/* The outbox is open only for those that come in mid-session. */
	if (verdict == OP_VERDICT_WARNING)
		post_note(text);
	mutex_unlock(&diagnosis_lock);
}

int op_diagnosis_post_warnings(void)
{
	unsigned int i;
	int error = 0;

	mutex_lock(&diagnosis_lock);
	for (i = 0; i < nr_lines && !error; i++) {
		if (lines[i].verdict == OP_VERDICT_WARNING)
			error = post_note(lines[i].text);
	}
	mutex_unlock(&diagnosis_lock);
	return error;
}

void op_show_diagnosis(struct seq_file *out)
{
	unsigned int i;

	mutex_lock(&diagnosis_lock);
	for (i = 0; i < nr_lines; i++)
		seq_printf(out, "%s: %s\n", prefixes[lines[i].verdict], lines[i].text);
	mutex_unlock(&diagnosis_lock);
}

static bool same_core_type(unsigned int a, unsigned int b)
{
	return !memcmp(op_pmu_of(a), op_pmu_of(b), sizeof(struct op_pmu_info));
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
		if (!op_pmu_of(cpu)->cpu_type)
			continue;
		cpumask_clear(alike);
		for_each_possible_cpu(other) {
			if (same_core_type(cpu, other))
				cpumask_set_cpu(other, alike);
		}
		if (cpumask_first(alike) == cpu)
			show_core_type(out, alike);
	}
	free_cpumask_var(alike);
}
