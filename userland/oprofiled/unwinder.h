/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Has opunwind turn the stack copies of a stream into frames, on their way to the tally.
 *
 * Whatever opunwind does, every sample is counted. A sample stays in its batch until it has
 * been answered for. If the answer is late, or never comes, it is counted with the frames
 * that it already has, as cut.
 */
#ifndef OPROFILED_UNWINDER_H
#define OPROFILED_UNWINDER_H

#include "tally.h"
#include "unwinder_process.h"

struct unwinder {
	struct unwinder_process process;
	struct tally *tally;
	/* The driver's buffer; -1 in a replay. */
	int buffer;
	struct op_stream_reader answers;
	/* The bytes in the batch, and how many of them have been counted or need not be. */
	uint32_t filled;
	uint32_t settled;
	/* The batch has been sent, and its answer has not ended. */
	bool busy;
	bool must_forget;
	/* How much longer to wait for answers, in this pass of the driver's. */
	int patience_ms;
	bool answered_in_pass;
	/* It ended before it was told to. */
	bool failed;
};

void unwinder_init(struct unwinder *unwinder, struct tally *tally, int buffer);
void unwinder_free(struct unwinder *unwinder);

/*
 * As tally_read(), but returns no sample. opunwind is started if the stream's setup needs
 * it. Statistics that complete a dump are returned with every earlier sample in the tally.
 */
const struct op_record *unwinder_read(struct unwinder *unwinder, struct op_stream_reader *reader);

/* A descriptor to poll, or -1. When that is readable, call unwinder_take_answers(). */
int unwinder_answers_fd(const struct unwinder *unwinder);
void unwinder_take_answers(struct unwinder *unwinder);

/* Returns once every sample that has been read is in the tally. */
void unwinder_settle(struct unwinder *unwinder);

/* After tally_forget_old_images(). */
void unwinder_forget_images(struct unwinder *unwinder);

#endif
