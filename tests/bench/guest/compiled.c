// SPDX-License-Identifier: GPL-2.0
/* For clang to compile on a board, which has no headers: 64 functions with loops and branches. */
#define FUNCTION(n)                                                  \
	long function_##n(const int *values, long *sums, int count); \
	long function_##n(const int *values, long *sums, int count)  \
	{                                                            \
		long total = 0;                                      \
                                                                     \
		for (int i = 0; i < count; i++) {                    \
			for (int j = 0; j < values[i] % (n); j++)    \
				sums[j] += values[i + j] ^ (n);      \
			total += values[i] > (n) ? sums[i] : -i;     \
		}                                                    \
		return total;                                        \
	}
#define FOUR(n) FUNCTION(n##1) FUNCTION(n##3) FUNCTION(n##7) FUNCTION(n##9)
#define SIXTEEN(n) FOUR(n##1) FOUR(n##2) FOUR(n##3) FOUR(n##4)

SIXTEEN(1)
SIXTEEN(2)
SIXTEEN(3)
SIXTEEN(4)
