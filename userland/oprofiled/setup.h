/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_SETUP_H
#define OPROFILED_SETUP_H

#include "tally.h"

void take_setup(struct tally *tally, const struct op_setup_record *setup);

#endif
