/* SPDX-License-Identifier: GPL-2.0 */
/* A dump asks the reader to put every sample taken so far on disk. Process context. */
#ifndef OPROFILE_BUFFER_DUMP_H
#define OPROFILE_BUFFER_DUMP_H

#include <linux/types.h>

/* -EAGAIN for an unprivileged caller whose dumps have written their allowance. */
int op_dump_request(void);
/* Waits for the latest dump: 0 or the reader's positive errno; negative only if a signal came. */
int op_dump_wait(void);

/* For the reader's side. */
void op_dump_set_reader(bool present);
u64 op_dump_latest(void);
void op_dump_done(u64 number, int status, u64 bytes);

#endif
