/* SPDX-License-Identifier: GPL-2.0 */
/* The ways that the program runs. Each returns its exit status. */
#ifndef OPROFILED_MODES_H
#define OPROFILED_MODES_H

#include "options.h"

int run_daemon(struct options *options);
int run_replay(struct options *options);
/* For the scripts. */
int run_helper(const char *name, int count, char **words);
int run_control_helper(const char *name, char **words);
int run_as_subreaper(char **command);

#endif
