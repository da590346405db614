/* SPDX-License-Identifier: GPL-2.0 */
/* What a sample's thread waits for or holds becomes a part of its context. */
#ifndef OPROFILED_WAITS_H
#define OPROFILED_WAITS_H

#include "tally.h"

bool has_objects(const struct op_sample_record *sample);
/* Gives the context that is @context with the sample's objects. */
uint32_t add_objects(struct tally *tally, const struct op_sample_record *sample, uint32_t context);

#endif
