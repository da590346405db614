/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one device's profiles from another's. */
#ifndef OPROFILED_LABELS_H
#define OPROFILED_LABELS_H

#include "options.h"
#include "session/session.h"

/* Sets the user's labels and, unless this is a replay, the host's name, kernel and system. */
void label_run(struct op_run *run, const struct options *options);

#endif
