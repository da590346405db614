// SPDX-License-Identifier: GPL-2.0
/* The files that each hold one setting. */
#include <linux/sizes.h>
#include <linux/threads.h>

#include "files.h"

struct setting {
	const char *name;
	size_t offset;
	u32 lowest;
	u32 highest;
	/* If set, the file holds the word for the value. */
	const char *const *words;
};

static const char *const unwind_names[] = {
	[OP_UNWIND_FP] = "fp",
	[OP_UNWIND_AUTO] = "auto",
	[OP_UNWIND_TABLES] = "tables",
};

static const char *const timeline_names[] = {
	[OP_TIMELINE_OFF] = "off",
	[OP_TIMELINE_WHOLE] = "whole",
	[OP_TIMELINE_LATEST] = "latest",
};

static const char *const python_names[] = {
	[OP_PYTHON_FRAMES_OFF] = "off",
	[OP_PYTHON_FRAMES_ALSO] = "also",
	[OP_PYTHON_FRAMES_ONLY] = "only",
};

#define GLOBAL(member, ...)                                                \
	{                                                                  \
#member, offsetof(struct op_settings, member), __VA_ARGS__ \
	}
#define COUNTER(member, ...)                                                       \
	{                                                                          \
#member, offsetof(struct op_counter_settings, member), __VA_ARGS__ \
	}

static const struct setting globals[] = {
	GLOBAL(buffer_size, SZ_1K, SZ_16M),
	GLOBAL(buffer_watershed, 0, SZ_16M - 1),
	GLOBAL(cpu_buffer_size, 64, SZ_1M),
	GLOBAL(backtrace_depth, 0, OP_MAX_DEPTH),
	GLOBAL(stack_copy_size, 256, OP_MAX_STACK_COPY),
	GLOBAL(unwind, 0, OP_UNWIND_TABLES, unwind_names),
	GLOBAL(source, 0, OP_SOURCE_TIMER, op_source_names),
	GLOBAL(timer_rate, 1, 100000),
	GLOBAL(jitter, 0, 1),
	GLOBAL(cpu_limit, 1, 50),
	GLOBAL(pid_filter, 0, PID_MAX_LIMIT),
	GLOBAL(parent_filter, 0, PID_MAX_LIMIT),
	GLOBAL(timeline, 0, OP_TIMELINE_LATEST, timeline_names),
	GLOBAL(script_frames, 0, OP_PYTHON_FRAMES_ONLY, python_names),
	GLOBAL(wall_rate, 0, 10000),
	GLOBAL(own_waits, 0, 1),
};

/* A software event has just the first so many. */
#define NR_COMMON_SETTINGS 4

static const struct setting per_counter[] = {
	COUNTER(enabled, 0, 1),	    COUNTER(count, 0, OP_MAX_PERIOD), COUNTER(kernel, 0, 1),
	COUNTER(user, 0, 1),	    COUNTER(event, 0, U32_MAX),	      COUNTER(unit_mask, 0, U8_MAX),
#ifdef OP_HAVE_EXTRA_BITS
	COUNTER(extra, 0, U32_MAX),
#endif
};

/* A file's inode points to its setting, and its directory's to the structure that holds it. */
static u32 *value_of(const struct file *file)
{
	const struct setting *setting = file_inode(file)->i_private;

	return d_inode(file->f_path.dentry->d_parent)->i_private + setting->offset;
}

static int setting_show(struct seq_file *out, void *unused)
{
	const struct setting *setting = out->private;
	u32 value = READ_ONCE(*value_of(out->file));

	if (setting->words)
		seq_printf(out, "%s\n", setting->words[value]);
	else
		seq_printf(out, "%u\n", value);
	return 0;
}

static ssize_t setting_write(struct file *file, const char __user *from, size_t size,
			     loff_t *position)
{
	const struct setting *setting = file_inode(file)->i_private;
	char buffer[OP_MAX_WRITE + 1], *text;
	u32 value;

	if (!size)
		return 0;
	text = op_written_text(buffer, from, size, *position);
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (setting->words)
		value = match_string(setting->words, setting->highest + 1, text);
	else if (kstrtou32(text, 0, &value))
		return -EINVAL;
	if (value < setting->lowest || value > setting->highest)
		return -EINVAL;
	return op_set(value_of(file), value) ?: size;
}

OP_DEFINE_FILE(setting, setting_write);

static void add_settings(struct op_directory directory, void *values,
			 const struct setting *settings, size_t count)
{
	if (*directory.error)
		return;
	d_inode(directory.dentry)->i_private = values;
	for (; count; count--, settings++)
		op_add_file(directory, settings->name, 0644, &setting_operations, (void *)settings);
}

/* How many numbered directories there are. Once mounted, the lock of the root's inode guards it. */
static unsigned int nr_slots;

static void add_slots(struct op_directory root, unsigned int wanted)
{
	char name[12];

	while (nr_slots < wanted && !*root.error) {
		snprintf(name, sizeof(name), "%u", nr_slots);
		add_settings(op_add_directory(root, name), &op_settings.counters[nr_slots],
			     per_counter, ARRAY_SIZE(per_counter));
		WRITE_ONCE(nr_slots, nr_slots + 1);
	}
}

static int slots_show(struct seq_file *out, void *unused)
{
	seq_printf(out, "%u\n", READ_ONCE(nr_slots));
	return 0;
}

/* Classic scripts count the directories, so those beyond the counters are made only on request. */
static ssize_t slots_write(struct file *file, const char __user *from, size_t size,
			   loff_t *position)
{
	char buffer[OP_MAX_WRITE + 1], *text = op_written_text(buffer, from, size, *position);
	int error = 0;
	struct op_directory root = { file->f_path.dentry->d_parent, &error };
	u32 wanted;

	if (IS_ERR(text))
		return PTR_ERR(text);
	if (kstrtou32(text, 0, &wanted) || wanted > (op_nr_counters() ? OP_MAX_EVENTS : 0))
		return -EINVAL;
	inode_lock(d_inode(root.dentry));
	add_slots(root, wanted);
	inode_unlock(d_inode(root.dentry));
	return error ?: size;
}

OP_DEFINE_FILE(slots, slots_write);

static void add_software_events(struct op_directory root)
{
	static const char names[][20] = { OP_SOFTWARE_EVENTS(OP_SOFTWARE_DIRECTORY) };
	unsigned int event;

	for (event = 0; IS_ENABLED(CONFIG_PERF_EVENTS) && event < ARRAY_SIZE(names); event++)
		add_settings(op_add_directory(root, names[event]), &op_settings.software[event],
			     per_counter, NR_COMMON_SETTINGS);
}

void op_add_setting_files(struct op_directory root)
{
	unsigned int slot;

	/* No buffer can be open, as there was no mount to open it through. */
	op_set(&op_settings.buffer_size, OP_DEFAULT_BUFFER_SIZE);
	op_set(&op_settings.buffer_watershed, OP_DEFAULT_WATERSHED);
	op_set(&op_settings.cpu_buffer_size, OP_DEFAULT_CPU_BUFFER_SIZE);

	add_settings(root, &op_settings, globals, ARRAY_SIZE(globals));
	add_software_events(root);
	op_add_file(root, "event_slots", 0644, &slots_operations, NULL);
	nr_slots = 0;
	add_slots(root, op_nr_counters());
	for (slot = nr_slots; slot < OP_MAX_EVENTS; slot++)
		op_set(&op_settings.counters[slot].enabled, 0);
}
