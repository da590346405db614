// SPDX-License-Identifier: GPL-2.0
/* A plug-in for lives.c. NAME is defined when it is built. */
#include "spin.h"

void NAME(unsigned long loops);
void at_once(void);

void NAME(unsigned long loops)
{
	SPIN(loops);
}

void at_once(void)
{
}
