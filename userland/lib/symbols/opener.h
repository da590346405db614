/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_SYMBOLS_OPENER_H
#define OP_SYMBOLS_OPENER_H

/* Unless NULL, opens every ELF file for a process that may not. As open(), for regular files. */
extern int (*op_file_opener)(const char *path);

#endif
