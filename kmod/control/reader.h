/* SPDX-License-Identifier: GPL-2.0 */
/* The reading of /dev/oprofile/buffer. */
#ifndef OPROFILE_CONTROL_READER_H
#define OPROFILE_CONTROL_READER_H

#include <linux/fs.h>
#include <linux/poll.h>

void op_reader_open(bool answers);
ssize_t op_read(char __user *to, size_t size, bool may_block);
__poll_t op_poll(struct file *file, poll_table *table);

#endif
