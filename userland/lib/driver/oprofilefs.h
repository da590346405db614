/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver folder is how programs talk to the module, on libc alone: the files of
 * oprofilefs here, and the records of its buffer in stream.h.
 *
 * @name is a path below the mount point. Failures return -1 and set errno.
 */
#ifndef OP_DRIVER_OPROFILEFS_H
#define OP_DRIVER_OPROFILEFS_H

#include "base/base.h"
#include "oprofilefs/commands.h"

/* The mount point: $OPROFILEFS, or /dev/oprofile. */
const char *op_driver_directory(void);

int op_driver_open(const char *name, int flags);
/* Reads the start of a file into @text, which is terminated, and empty on failure. */
int op_driver_read(const char *name, char *text, size_t size);
/* The number that a file holds. */
int64_t op_driver_number(const char *name);
int op_driver_write(const char *name, const char *text);

/* @buffer is the buffer file, open for writing too. */
int op_driver_command(int buffer, struct op_command command);

#endif
