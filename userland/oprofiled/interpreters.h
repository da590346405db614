/* SPDX-License-Identifier: GPL-2.0 */
/* Looks into the files that the driver names, and describes each interpreter to it. */
#ifndef OPROFILED_INTERPRETERS_H
#define OPROFILED_INTERPRETERS_H

#include "session/session.h"

/* An interpreter that cannot be followed gets a note in @session. */
void describe_if_interpreter(int buffer, const struct op_image_record *image,
			     struct op_session *session);

#endif
