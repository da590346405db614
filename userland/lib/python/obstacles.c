// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "oprofilefs/architectures.h"
#include "python/python.h"

static char *name_obstacle(uint32_t obstacle, uint32_t detail)
{
	switch (obstacle) {
	case OP_OBSTACLE_VERSION:
		return op_format(detail ? "Python 3.%u" : "a Python older than 3.9", detail);
	case OP_OBSTACLE_FREE_THREADED:
		return op_format("a free-threaded build of Python 3.%u", detail);
	case OP_OBSTACLE_REFERENCE_TRACING:
		return op_format("a reference-tracing build of Python 3.%u", detail);
	case OP_OBSTACLE_HIDDEN_STATE:
		return op_format("a build of Python 3.%u that hides its state", detail);
	case OP_OBSTACLE_ARCHITECTURE:
		return op_format("a Python for %s, where frames cannot be read in any version",
				 op_find_architecture(detail & UINT16_MAX, detail >> 16)->name);
	case OP_OBSTACLE_BIG_ENDIAN:
		return op_strdup("a big-endian Python");
	case OP_OBSTACLE_NO_SYMBOLS:
		return op_strdup(
			"a program with Python built in, stripped and linked without -rdynamic");
	case OP_OBSTACLE_NOT_OPENED:
		return op_strdup("a file that the daemon could not open");
	case OP_OBSTACLE_TOO_SLOW:
		return op_strdup("a file that could not be read in time");
	case OP_OBSTACLE_REFUSED:
		return op_format("an interpreter that the driver refused (%s)", strerror(detail));
	}
	return op_strdup("a Python whose frames could not be read");
}

char *op_describe_obstacle(const char *name, const struct op_image_facts *facts)
{
	char *what = name_obstacle(facts->obstacle, facts->obstacle_detail);
	char *sentence = op_format(
		"%s is %s, so it was profiled as native code. CPython 3.%d to 3.%d is supported",
		name, what, OP_OLDEST_PYTHON, OP_NEWEST_PYTHON);

	free(what);
	return sentence;
}
