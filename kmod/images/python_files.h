/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILE_IMAGES_PYTHON_FILES_H
#define OPROFILE_IMAGES_PYTHON_FILES_H

/*
 * Requests the names of the files of code that any process has mapped, and that look like Python.
 * So the reader can describe them before their first samples. In process context, and only before
 * sampling has ever started, as it borrows the queue of the sampler of waiting threads.
 */
void op_name_python_files(void);

#endif
