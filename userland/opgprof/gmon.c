// SPDX-License-Identifier: GPL-2.0
#include "gmon.h"

#include <stdlib.h>

#define VERSION 1
#define SPARE_BYTES 12
#define TAG_HISTOGRAM 0
#define TAG_ARC 1
/* Bins that are further apart than this go in separate records. */
#define MAX_GAP 256

static void write_number(const struct gmon *gmon, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		putc(number >> 8 * (gmon->big_endian ? size - 1 - i : i) & 0xff, gmon->out);
}

void gmon_write_header(const struct gmon *gmon)
{
	fputs("gmon", gmon->out);
	write_number(gmon, VERSION, 4);
	for (size_t i = 0; i < SPARE_BYTES; i++)
		putc(0, gmon->out);
}

/* A bin holds 16 bits, but gprof adds up records of one range. Returns whether samples are left. */
static bool write_record(const struct gmon *gmon, struct gmon_bin *bins, size_t count)
{
	static const char dimension[15] = "samples";
	uint64_t start = bins[0].address, end = bins[count - 1].address + GMON_BIN_SIZE;
	bool any_left = false;

	putc(TAG_HISTOGRAM, gmon->out);
	write_number(gmon, start, gmon->address_size);
	write_number(gmon, end, gmon->address_size);
	write_number(gmon, (end - start) / GMON_BIN_SIZE, 4);
	/* One sample to the unit, whose name and letter follow. */
	write_number(gmon, 1, 4);
	fwrite(dimension, 1, sizeof(dimension), gmon->out);
	putc('S', gmon->out);
	for (uint64_t address = start; address != end; address += GMON_BIN_SIZE) {
		uint64_t samples = 0;

		if (bins->address == address) {
			samples = bins->samples < UINT16_MAX ? bins->samples : UINT16_MAX;
			bins->samples -= samples;
			any_left |= bins++->samples > 0;
		}
		write_number(gmon, samples, 2);
	}
	return any_left;
}

static int by_address(const void *left, const void *right)
{
	return op_compare(((const struct gmon_bin *)left)->address,
			  ((const struct gmon_bin *)right)->address);
}

void gmon_write_histogram(const struct gmon *gmon, struct gmon_bin *bins, size_t count)
{
	size_t kept = 0;

	qsort(bins, count, sizeof(*bins), by_address);
	for (size_t i = 0; i < count; i++) {
		if (kept && bins[kept - 1].address == bins[i].address)
			bins[kept - 1].samples += bins[i].samples;
		else
			bins[kept++] = bins[i];
	}
	for (size_t first = 0, end = 1; first < kept; end++) {
		if (end < kept && bins[end].address - bins[end - 1].address <= MAX_GAP)
			continue;
		while (write_record(gmon, bins + first, end - first))
			;
		first = end;
	}
}

void gmon_write_arc(const struct gmon *gmon, uint64_t caller, uint64_t callee, uint32_t count)
{
	putc(TAG_ARC, gmon->out);
	write_number(gmon, caller, gmon->address_size);
	write_number(gmon, callee, gmon->address_size);
	write_number(gmon, count, 4);
}
