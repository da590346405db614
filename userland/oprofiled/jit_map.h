/* SPDX-License-Identifier: GPL-2.0 */
/* Names for code that was generated at run time, from /tmp/perf-PID.map. */
#ifndef OPROFILED_JIT_MAP_H
#define OPROFILED_JIT_MAP_H

#include "session/session.h"

#define MAX_JIT_MAP_BYTES (256 << 20)
#define MAX_JIT_LINE 1024

/* Gives @image the map's symbols that cover any of @offsets, which are in order. */
void read_jit_map(FILE *map, struct op_image *image, const uint64_t *offsets, size_t nr_offsets);

#endif
