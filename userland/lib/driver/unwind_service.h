/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How oprofiled has stacks unwound by "opunwind --serve". Both are of one release.
 *
 * They share OP_BATCH_BYTES of memory, which opunwind finds open as OP_BATCH_FD. oprofiled
 * fills it with checked records: the setup, images, samples with a stack copy, and a few
 * without, for opunwind to check. It then writes their length, a uint32_t, to opunwind's
 * standard input, and leaves the memory alone until the answer has ended.
 *
 * The answers form a stream on opunwind's standard output. It has one sample for each that
 * had a copy, in order, and the records below.
 */
#ifndef OP_DRIVER_UNWIND_SERVICE_H
#define OP_DRIVER_UNWIND_SERVICE_H

#include "oprofilefs/commands.h"

/* Its exit status when the tables in use do not fit its --memory-limit. */
#define OP_UNWINDER_OUT_OF_MEMORY 3
#define OP_BATCH_FD 3
#define OP_BATCH_BYTES (2 * OP_MAX_RECORD)
/* Enough to find an image that is on the allowlist in error, within a hundred of its samples. */
#define OP_CHECKED_ONE_IN 13

enum op_service_record_type {
	/* In a batch: drop every image. Those that are still wanted follow. */
	OP_SERVICE_FORGET = 0x10000,
	/* In an answer: an op_service_command, to pass on to the module. */
	OP_SERVICE_COMMAND,
	OP_SERVICE_END_OF_ANSWER,
};

struct op_service_command {
	struct op_record head;
	struct op_command command;
};

#endif
