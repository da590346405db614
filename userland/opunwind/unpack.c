// SPDX-License-Identifier: GPL-2.0
/* Only modules are ever compressed, and no program runs one. This spares the unwinder liblzma. */
#include "symbols/file.h"

int op_file_unpack(struct op_file *file, int fd, struct op_error *error)
{
	(void)file;
	(void)fd;
	(void)error;
	return 0;
}
