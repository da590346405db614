/* SPDX-License-Identifier: GPL-2.0 */
/* The options of opcontrol, operf and oprofiled. A mistake in them ends the program. */
#ifndef OPROFILED_COMMAND_LINE_H
#define OPROFILED_COMMAND_LINE_H

#include "options.h"

/* Lays @words, which end with NULL, over @options. */
void take_options(struct options *options, enum origin program, char **words);
void print_help(enum origin program);

/* These print words for a shell's eval. */

/* As getopt(1): each option as --NAME[=VALUE]. @usage shows those that are the script's own. */
void print_long_options(enum origin program, const char *usage, char **words);
/* The command line of a daemon that is to record with @options. */
void print_daemon_options(const struct options *options);

#endif
