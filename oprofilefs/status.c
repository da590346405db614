// SPDX-License-Identifier: GPL-2.0
/* The files that are only read: what the machine is, how it is sampled, and the counts. */
#include <linux/cpumask.h>
#include <linux/math64.h>

#include "files.h"

struct status {
	const char *name;
	umode_t mode;
	void (*show)(struct seq_file *out);
};

/* No newline: classic tools compare it byte for byte. */
static void show_cpu_type(struct seq_file *out)
{
	seq_puts(out, op_cpu_type());
}

static void show_pointer_size(struct seq_file *out)
{
	seq_printf(out, "%zu\n", sizeof(void *));
}

static void show_active_source(struct seq_file *out)
{
	seq_printf(out, "%s\n", op_active_source());
}

static void show_interrupt(struct seq_file *out)
{
	seq_printf(out, "%s\n", op_interrupt_kind());
}

static void show_cpu_khz(struct seq_file *out)
{
	seq_printf(out, "%u\n", READ_ONCE(op_active.cpu_khz));
}

static void show_reader(struct seq_file *out)
{
	seq_printf(out, "%d\n", op_session_reader());
}

static void show_longest_sample(struct seq_file *out)
{
	seq_printf(out, "%llu\n", op_longest_sample_ns());
}

/* A board's shell may count in 32 bits. */
static void show_charged(struct seq_file *out)
{
	seq_printf(out, "%llu\n", div_u64(op_charged_ns(), NSEC_PER_MSEC));
}

static const struct status statuses[] = {
	{ "cpu_type", 0644, show_cpu_type },	       { "pointer_size", 0644, show_pointer_size },
	{ "active_source", 0444, show_active_source }, { "interrupt", 0444, show_interrupt },
	{ "diagnosis", 0444, op_show_diagnosis },      { "pmu_info", 0444, op_show_pmus },
	{ "reader_pid", 0444, show_reader },	       { "cpu_khz", 0444, show_cpu_khz },
};

static const struct status longest_sample = { "longest_sample_ns", 0444, show_longest_sample };
static const struct status charged = { "charged_ms", 0444, show_charged };

static int status_show(struct seq_file *out, void *unused)
{
	const struct status *status = out->private;

	status->show(out);
	return 0;
}

OP_DEFINE_FILE(status, NULL);

#define STAT_NAME(id, name) name,
static const char *const stat_names[] = { OP_STATS(STAT_NAME) };

/* A count's file is keyed by its CPU and its kind. CPU nr_cpu_ids stands for them all. */
static int count_show(struct seq_file *out, void *unused)
{
	unsigned long key = (unsigned long)out->private;
	unsigned int cpu = key / OP_NR_STATS, stat = key % OP_NR_STATS;

	seq_printf(out, "%llu\n", cpu == nr_cpu_ids ? op_total_stat(stat) : op_cpu_stat(cpu, stat));
	return 0;
}

OP_DEFINE_FILE(count, NULL);

static void add_counts(struct op_directory directory, unsigned long cpu)
{
	unsigned int stat;

	for (stat = 0; stat < OP_NR_STATS; stat++)
		op_add_file(directory, stat_names[stat], 0444, &count_operations,
			    (void *)(cpu * OP_NR_STATS + stat));
}

static void add_status(struct op_directory directory, const struct status *status)
{
	op_add_file(directory, status->name, status->mode, &status_operations, (void *)status);
}

void op_add_status_files(struct op_directory root)
{
	struct op_directory stats = op_add_directory(root, "stats");
	unsigned int i;
	char name[16];

	for (i = 0; i < ARRAY_SIZE(statuses); i++)
		add_status(root, &statuses[i]);
	add_status(stats, &longest_sample);
	add_status(stats, &charged);
	add_counts(stats, nr_cpu_ids);
	for_each_possible_cpu(i) {
		snprintf(name, sizeof(name), "cpu%u", i);
		add_counts(op_add_directory(stats, name), i);
	}
}
