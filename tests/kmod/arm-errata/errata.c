// SPDX-License-Identifier: GPL-2.0
/* The switches of errata.h, as parameters of the module. */
#include <linux/module.h>

#include "errata.h"

bool errata_frozen;
module_param_named(frozen, errata_frozen, bool, 0444);
bool errata_lossy;
module_param_named(lossy, errata_lossy, bool, 0444);
