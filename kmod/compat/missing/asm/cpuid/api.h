/* SPDX-License-Identifier: GPL-2.0 */
/* Split from this header in 6.15. */
#include <asm/processor.h>
