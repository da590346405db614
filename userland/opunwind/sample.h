/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPUNWIND_SAMPLE_H
#define OPUNWIND_SAMPLE_H

#include "driver/stream.h"
#include "images.h"

/* Learns from a sample with no copy whether its images still belong on the allowlist. */
void check_sample(struct images *images, const struct op_sample_record *sample);

/* Fills @buffer from a sample that has a copy. */
void unwind_sample(struct images *images, const struct op_setup_record *setup,
		   const struct op_sample_record *sample, union op_sample_buffer *buffer);

#endif
