// SPDX-License-Identifier: GPL-2.0
/* reload CYCLES: loads the driver, samples and unloads it. A shell is too slow under KASAN. */
#include "driver.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	find_module();
	for (int left = atoi(argv[1]); left > 0; left--) {
		if (!(load() && attach() && open_buffer() && start() && close_buffer() &&
		      detach() && unload()))
			err(1, "with %d cycles left", left);
	}
	return 0;
}
