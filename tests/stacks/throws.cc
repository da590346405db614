// SPDX-License-Identifier: GPL-2.0
/* The only calls are main > catches > cleans > throws, and each ends in an exception. */
#include "../symbols/spin.h"

extern "C" {
APART void cleaned(int *)
{
}

APART void throws(int number)
{
	if (number >= 0)
		throw number;
}

APART void cleans(int number)
{
	int resource __attribute__((cleanup(cleaned))) = number;

	throws(resource);
}

APART void catches(int number)
{
	try {
		cleans(number);
	} catch (int) {
	}
}
}

int main()
{
	for (int i = 0; i < 6000; i++)
		catches(i);
}
