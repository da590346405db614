/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events on every CPU, in 64 bits, and takes no samples. */
#ifndef OPROFILE_CONTROL_COUNTING_H
#define OPROFILE_CONTROL_COUNTING_H

#include <linux/seq_file.h>

#include "oprofilefs/stream.h"

/* Under the session's lock, with no source attached. op_cpus_run() then starts and stops it. */
int op_counting_attach(const struct op_stream_event *events, unsigned int nr_events);
void op_counting_detach(void);

/* Between those two: "CPU ENABLED_NS COUNTED_NS COUNT..." for each CPU that has counted. */
void op_show_counts(struct seq_file *out);

#endif
