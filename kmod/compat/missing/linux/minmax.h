/* SPDX-License-Identifier: GPL-2.0 */
/* Split from this header in 5.10. */
#include <linux/kernel.h>
