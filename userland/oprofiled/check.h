/* SPDX-License-Identifier: GPL-2.0 */
/* Holds opcontrol's settings against this board. Each function ends the program on a refusal. */
#ifndef OPROFILED_CHECK_H
#define OPROFILED_CHECK_H

#include "options.h"

/* Also turns --frequency into a count, and spells each event in full. */
void check_settings(struct options *options);
void check_vmlinux(const char *path);
/* Has the driver, which must have no reader, test its sources with these settings. */
void run_self_test(const struct options *options);
/* The full text of the default event, or NULL if the driver samples by timer. */
const char *default_event(const struct options *options);

#endif
