/* SPDX-License-Identifier: GPL-2.0 */
/* The text of daemonrc, in which opcontrol keeps its settings. It is parsed, and never run. */
#ifndef OPROFILED_DAEMONRC_H
#define OPROFILED_DAEMONRC_H

#include "options.h"

/* Lays @text, which has room for a terminator and is changed, over @options. @path is for messages. */
int parse_daemonrc(struct options *options, char *text, size_t size, const char *path,
		   struct op_error *error);
const char *format_daemonrc(const struct options *options);

#endif
