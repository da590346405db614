// SPDX-License-Identifier: GPL-2.0
/*
 * future <CAPTURE >CAPTURE: rewrites a stream as a later release might have written it. It
 * adds a record after each, a statistic, and to each sample a header field and attachments
 * on both sides of those it has. Every tenth sample with no copy gets a new stack end and
 * state, and the sum of their weights goes to standard error.
 */
#include <stdio.h>
#include <string.h>

#include "../../oprofilefs/stream.h"

#define NEW_TYPE 999
#define NEW_VALUE 99

static union {
	struct op_record head;
	struct op_sample_record sample;
	char bytes[OP_MAX_RECORD];
} record;

/* A record or an attachment. */
static const struct {
	struct op_record head;
	uint64_t payload;
} novelty = { { sizeof(novelty), NEW_TYPE }, UINT64_MAX };

static void put(const void *bytes, size_t size)
{
	fwrite(bytes, 1, size, stdout);
}

/* Returns its weight if it got a new end. */
static unsigned int put_sample(struct op_sample_record *sample)
{
	size_t frames = sample->nr_frames * sizeof(*sample->frames);
	size_t attachments = sample->head.size - sizeof(*sample) - frames;
	static unsigned int nr_walks;

	if (!attachments && !(++nr_walks % 10))
		sample->end = sample->state = NEW_VALUE;
	sample->header_size += sizeof(novelty.payload);
	sample->head.size += sizeof(novelty.payload) + 2 * sizeof(novelty);
	put(sample, sizeof(*sample));
	put(&novelty.payload, sizeof(novelty.payload));
	put(sample->frames, frames);
	put(&novelty, sizeof(novelty));
	put((char *)sample->frames + frames, attachments);
	put(&novelty, sizeof(novelty));
	return sample->end == NEW_VALUE ? sample->weight : 0;
}

int main(void)
{
	unsigned int changed = 0;

	put(&record, fread(&record, 1, sizeof(struct op_stream_start), stdin));
	while (fread(&record.head, sizeof(record.head), 1, stdin)) {
		size_t rest = record.head.size - sizeof(record.head);

		if (fread(record.bytes + sizeof(record.head), 1, rest, stdin) != rest)
			return 1;
		if (record.head.type == OP_RECORD_STATS) {
			/* The capture may lack some that are known by now. */
			size_t known = sizeof(struct op_stats_record);

			memset(record.bytes + record.head.size, 0, known - record.head.size);
			memset(record.bytes + known, 1, sizeof(uint64_t));
			record.head.size = known + sizeof(uint64_t);
		}
		if (record.head.type == OP_RECORD_SAMPLE)
			changed += put_sample(&record.sample);
		else
			put(&record, record.head.size);
		put(&novelty, sizeof(novelty));
	}
	fprintf(stderr, "%u\n", changed);
	return fclose(stdout);
}
