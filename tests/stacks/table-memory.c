// SPDX-License-Identifier: GPL-2.0
/* table-memory FILE ADDRESS: prints the bytes of heap that finding that address's rule takes. */
#include <malloc.h>
#include <stdlib.h>

#include "symbols/file.h"
#include "unwind/cfi.h"

int main(int argc, char **argv)
{
	struct op_error error;
	struct op_file file;
	Dwarf_Frame *frame;
	size_t before;

	if (argc != 3 || op_file_open(&file, argv[1], &error))
		op_die("usage: table-memory FILE ADDRESS");
	before = mallinfo2().uordblks;
	if (dwarf_cfi_addrframe(op_open_eh_frame(file.elf), strtoull(argv[2], NULL, 16), &frame))
		op_die("%s", dwarf_errmsg(-1));
	printf("%zu\n", mallinfo2().uordblks - before);
	return 0;
}
