/* SPDX-License-Identifier: GPL-2.0 */
/* SESSION_DIR/samples/oprofiled.log, which takes the place of standard error. */
#ifndef OPROFILED_LOG_H
#define OPROFILED_LOG_H

#include "base/base.h"

int open_log(const char *session_dir, struct op_error *error);
void log_line(const char *format, ...) OP_PRINTF(1, 2);

#endif
