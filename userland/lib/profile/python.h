/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_PYTHON_H
#define OP_PYTHON_H

#include "profile/profile.h"

/* The object of such a function is its source file. */
bool op_is_python(const struct op_profile *profile, uint32_t function);
/* Whether any frame is in such a function. */
bool op_has_python(const struct op_profile *profile);
/* Whether the driver read any interpreter's frames. */
bool op_has_scripts(const struct op_session *session);
/* Whether the daemon found CPython in any of its images. */
bool op_has_interpreter(const struct op_session *session);
/* Whether it was recorded for Python's sake, and has some. Flat reports then fold by default. */
bool op_is_for_python(const struct op_session *session);

#endif
