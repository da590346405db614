// SPDX-License-Identifier: GPL-2.0
/* shares LOOPS: three functions that take 60, 30 and 10% of the time, however they are built. */
#include <stdlib.h>

#include "spin.h"

#ifndef THIRTY
#define THIRTY
#endif

void sixty(unsigned long loops);
void thirty(unsigned long loops);
void ten(unsigned long loops);

APART void sixty(unsigned long loops)
{
	SPIN(loops * 6);
}

APART THIRTY void thirty(unsigned long loops)
{
	SPIN(loops * 3);
}

APART void ten(unsigned long loops)
{
	SPIN(loops);
}

int main(int argc, char **argv)
{
	unsigned long loops = argc > 1 ? strtoul(argv[1], NULL, 0) / 10 : 1;

	sixty(loops);
	thirty(loops);
	ten(loops);
	return 0;
}
