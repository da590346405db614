/* SPDX-License-Identifier: GPL-2.0 */
/* What the profiler offers oprofilefs. All of it is for process context. */
#ifndef OPROFILE_H
#define OPROFILE_H

#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/seq_file.h>

#include "../oprofilefs/stream.h"

#define OP_DEFAULT_BUFFER_SIZE 131072
#define OP_DEFAULT_WATERSHED 32768
#define OP_DEFAULT_CPU_BUFFER_SIZE 8192

enum op_source_choice {
	OP_SOURCE_AUTO,
	OP_SOURCE_PMU,
	OP_SOURCE_PERF,
	OP_SOURCE_TIMER,
	OP_NR_SOURCE_CHOICES
};

extern const char *const op_source_names[OP_NR_SOURCE_CHOICES];

struct op_counter_settings {
	u32 enabled;
	u32 event;
	u32 count;
	u32 unit_mask;
	u32 kernel;
	u32 user;
	u32 extra;
};

/* Taken up when the buffer is opened, but for pid_filter, which each start takes up. */
struct op_settings {
	u32 buffer_size;
	u32 buffer_watershed;
	u32 cpu_buffer_size;
	u32 backtrace_depth;
	u32 stack_copy_size;
	u32 unwind;
	u32 source;
	u32 timer_rate;
	u32 jitter;
	u32 cpu_limit;
	u32 pid_filter;
	struct op_counter_settings counters[OP_MAX_EVENTS];
};

extern struct op_settings op_settings;

/* Changes a member of op_settings; -EBUSY while sampling. */
int op_set(u32 *setting, u32 value);

/* Fixed at load. */
const char *op_cpu_type(void);
unsigned int op_nr_counters(void);

/* As the latest self-test left them. */
const char *op_active_source(void);
const char *op_interrupt_kind(void);
void op_show_diagnosis(struct seq_file *out);
void op_show_pmus(struct seq_file *out);

/* A reader that @answers reports each dump with OP_COMMAND_DUMP_DONE. */
int op_session_open(bool answers);
void op_session_close(void);
int op_session_command(const struct op_command *command);
pid_t op_session_reader(void);
int op_enable(bool on);
bool op_is_enabled(void);

ssize_t op_read(char __user *to, size_t size, bool may_block);
__poll_t op_poll(struct file *file, poll_table *table);

int op_dump_request(void);
/* 0 or the reader's positive errno; negative only if a signal came. */
int op_dump_wait(void);

u64 op_cpu_stat(unsigned int cpu, enum op_stat stat);
u64 op_total_stat(enum op_stat stat);
u64 op_longest_sample_ns(void);

int oprofilefs_register(void);
void oprofilefs_unregister(void);

#endif
