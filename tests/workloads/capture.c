// SPDX-License-Identifier: GPL-2.0
/*
 * capture STACKS IMAGES DEPTH: writes a made-up stream of so many distinct stacks, of
 * weight 1 each, and one hot stack in /hot that weighs as much as all of them.
 * With "named" in place of IMAGES, they are of 5,000 kernel functions, taken at random so that
 * they pack badly; each has a time, and none is hot.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../oprofilefs/stream.h"

#define NR_FUNCTIONS 5000
#define FUNCTION_SIZE 16

static union {
	struct op_record head;
	struct op_setup_record setup;
	struct op_image_record image;
	struct op_symbol_record symbol;
	struct op_sample_record sample;
	struct op_stats_record stats;
	char bytes[8192];
} record;

static void emit(uint32_t type, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	record.head = (struct op_record){ size, type };
	fwrite(&record, size, 1, stdout);
	memset(&record, 0, size);
}

static void emit_start(unsigned int depth)
{
	struct op_stream_start start = { .byte_order = OP_BYTE_ORDER_MARK,
					 .version = OP_STREAM_VERSION };

	memcpy(start.magic, OP_STREAM_MAGIC, sizeof(start.magic));
	fwrite(&start, sizeof(start), 1, stdout);
	record.setup = (struct op_setup_record){ .cpu_type = "arm/armv8",
						 .source = "pmu",
						 .interrupt = "nmi",
						 .machine = "aarch64",
						 .pointer_size = 8,
						 .depth = depth,
						 .nr_events = 1 };
	record.setup.events[0] = (struct op_stream_event){ 0x11, 0, 0, 100000, 1, 1 };
	emit(OP_RECORD_SETUP, sizeof(record.setup) + sizeof(*record.setup.events));
}

static void emit_image(unsigned int number)
{
	record.image.cookie = OP_COOKIE_FIRST_DYNAMIC + number;
	record.image.facts.text_hash = number + 1;
	snprintf(record.image.name, 32, number ? "/lib/cold-%u.so" : "/hot", number);
	emit(OP_RECORD_IMAGE, sizeof(record.image) + 32);
}

static void emit_sample(unsigned int image, uint32_t seed, unsigned int depth, uint32_t weight)
{
	record.sample = (struct op_sample_record){
		.application = OP_COOKIE_FIRST_DYNAMIC,
		.weight = weight,
		.nr_frames = depth + 1,
		.end = depth ? OP_END_WHOLE : OP_END_NOT_WALKED,
		.flags = OP_SAMPLE_UNWOUND,
		.header_size = sizeof(record.sample),
	};
	for (unsigned int i = 0; i <= depth; i++) {
		seed = seed * 1664525 + 1013904223;
		record.sample.frames[i] = (struct op_stream_frame){ OP_COOKIE_FIRST_DYNAMIC + image,
								    i ? seed >> 12 : seed };
	}
	emit(OP_RECORD_SAMPLE,
	     sizeof(record.sample) + (depth + 1) * sizeof(struct op_stream_frame));
}

static void emit_functions(void)
{
	record.image = (struct op_image_record){ .cookie = OP_COOKIE_KERNEL,
						 .facts.kind = OP_IMAGE_KERNEL };
	emit(OP_RECORD_IMAGE, sizeof(record.image) + 1);
	for (unsigned int i = 0; i < NR_FUNCTIONS; i++) {
		record.symbol = (struct op_symbol_record){ .cookie = OP_COOKIE_KERNEL,
							   .offset = i * FUNCTION_SIZE,
							   .size = FUNCTION_SIZE };
		snprintf(record.symbol.name, 40, "subsystem_%u_handle_request_%04u", i % 50, i);
		emit(OP_RECORD_SYMBOL, sizeof(record.symbol) + 40);
	}
}

static void emit_named_sample(unsigned int number, unsigned int depth)
{
	struct op_time_attachment *time = (void *)(record.sample.frames + depth + 1);

	record.sample = (struct op_sample_record){ .application = OP_COOKIE_KERNEL,
						   .weight = 1,
						   .nr_frames = depth + 1,
						   .nr_kernel = depth + 1,
						   .header_size = sizeof(record.sample) };
	for (unsigned int i = 0; i <= depth; i++)
		record.sample.frames[i] = (struct op_stream_frame){
			OP_COOKIE_KERNEL, i < depth ? random() % NR_FUNCTIONS * FUNCTION_SIZE : 0
		};
	*time = (struct op_time_attachment){ { sizeof(*time), OP_ATTACHMENT_TIME },
					     (number + 1) * 100000ULL };
	emit(OP_RECORD_SAMPLE, (char *)(time + 1) - record.bytes);
}

static void emit_cold_and_hot(unsigned int stacks, unsigned int images, unsigned int depth)
{
	emit_image(0);
	emit_sample(0, 0, depth, stacks);
	for (unsigned int i = 0; i < stacks; i++) {
		if (i < images)
			emit_image(1 + i);
		emit_sample(1 + i % images, i, depth, 1);
	}
}

int main(int argc, char **argv)
{
	unsigned int stacks, images, depth;

	if (argc != 4)
		return 2;
	stacks = atoi(argv[1]);
	images = atoi(argv[2]);
	depth = atoi(argv[3]);
	if (!stacks || (!images && strcmp(argv[2], "named")) || depth > OP_MAX_DEPTH)
		return 2;
	emit_start(depth);
	if (images) {
		emit_cold_and_hot(stacks, images, depth);
	} else {
		emit_functions();
		for (unsigned int i = 0; i < stacks; i++)
			emit_named_sample(i, depth);
	}
	record.stats.enabled_ns = 1;
	record.stats.values[OP_STAT_RECEIVED] = record.stats.values[OP_STAT_STORED] =
		images ? 2 * stacks : stacks;
	emit(OP_RECORD_STATS, sizeof(record.stats));
	return fclose(stdout);
}
