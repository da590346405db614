/* SPDX-License-Identifier: GPL-2.0 */
/* Split from this header in 5.9. */
#include <linux/random.h>
