// SPDX-License-Identifier: GPL-2.0
/* lines LOOPS: one function, one of whose lines costs three times as much as the next. */
#include <stdlib.h>

#include "spin.h"

static APART void work(unsigned long loops)
{
	SPIN(loops * 3); /* costly */
	SPIN(loops); /* cheap */
}

int main(int argc, char **argv)
{
	work(argc > 1 ? strtoul(argv[1], NULL, 0) / 4 : 1);
	return 0;
}
