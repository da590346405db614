/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control folder opens, starts, stops and closes everything below it, in process context.
 *
 * Its locks nest in this order, from the outermost: the reader's, the session's, the CPU
 * hotplug lock, the diagnosis's or the kernel symbols', and the metadata queue's.
 */
#ifndef OPROFILE_CONTROL_SESSION_H
#define OPROFILE_CONTROL_SESSION_H

#include "oprofilefs/python.h"

int op_session_init(void);
void op_session_exit(void);

/* Changes a member of op_settings; -EBUSY while sampling. */
int op_set(u32 *setting, u32 value);

/* A reader that @answers reports each dump with OP_COMMAND_DUMP_DONE. */
int op_session_open(bool answers);
void op_session_close(void);
/* Any command, in room for the longest. */
int op_session_command(const struct op_interpreter_command *whole);
pid_t op_session_reader(void);
int op_enable(bool on);
bool op_is_enabled(void);
u64 op_enabled_ns(void);

/* Counting takes the place of a session: each gives -EBUSY while the other has the counters. */
int op_session_start_counting(const struct op_stream_event *events, unsigned int nr_events);
void op_session_stop_counting(void);

#endif
