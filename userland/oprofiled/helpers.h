/* SPDX-License-Identifier: GPL-2.0 */
/* What operf asks of "oprofiled --helper=NAME ARG...", as a shell does it badly or unsafely. */
#ifndef OPROFILED_HELPERS_H
#define OPROFILED_HELPERS_H

#include "base/base.h"

/* Each returns 0, or -1 with the cause in @error. */

/* Prints the pid of each process called @name whose parent is not. */
int find_processes(const char *name, struct op_error *error);

/* Prints the CPU time, in clock ticks, of a process and its descendants; then how many they are. */
int print_family_time(const char *pid, struct op_error *error);

/* Fails if pack_sessions() would refuse @path. */
int check_output(const char *path, struct op_error *error);
/* Writes a compressed tar of the session @only, or if that is NULL of them all. "-" is stdout. */
int pack_sessions(const char *path, const char *session_dir, const char *only,
		  struct op_error *error);

#endif
