// SPDX-License-Identifier: GPL-2.0
/* Sizes and allocates the rings. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "buffer/diagnosis.h"
#include "buffer/ring.h"
#include "state/config.h"

#define MAX_RING_SIZE SZ_64M
/* The unwinder must see a new image soon, to let frame pointers take over. */
#define COPYING_WAKE_LEVEL SZ_128K

static unsigned long largest_record(void)
{
	unsigned long frames = op_active.depth ? op_active.depth + OP_MAX_FRAMES - OP_MAX_DEPTH : 1;
	unsigned long size =
		sizeof(struct op_sample_record) + frames * sizeof(struct op_stream_frame);

	if (op_active.unwind != OP_UNWIND_FP)
		size += sizeof(struct op_record) + sizeof(struct op_stack_copy) +
			op_active.copy_size + OP_MAX_COPY_MAPPINGS * sizeof(struct op_copy_mapping);
	return size;
}

/* cpu_buffer_size counts entries, which are taken to be of a usual size. */
static unsigned long ring_size(void)
{
	unsigned long entry = !op_active.depth ? 64 : op_active.unwind == OP_UNWIND_FP ? 256 : 512;
	unsigned long size = max(op_settings.cpu_buffer_size * entry, 4 * largest_record());

	return min_t(unsigned long, roundup_pow_of_two(size), MAX_RING_SIZE);
}

static unsigned long wake_level(unsigned long size)
{
	u32 used = op_settings.buffer_size - op_settings.buffer_watershed;
	unsigned long level = div_u64((u64)size * used, op_settings.buffer_size);

	if (op_active.unwind != OP_UNWIND_FP)
		level = min3(level, size / 4, (unsigned long)COPYING_WAKE_LEVEL);
	return clamp(level, 1UL, size / 2);
}

int op_rings_alloc(void)
{
	unsigned long size = ring_size(), usable = size - largest_record();
	unsigned int cpu;

	if ((size >> PAGE_SHIFT) * num_possible_cpus() > totalram_pages() / 4) {
		op_verdict(
			OP_VERDICT_ERROR,
			"%u buffers of %lu KB would take over a quarter of memory; lower cpu_buffer_size",
			num_possible_cpus(), size / SZ_1K);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct op_ring *ring = &op_cpu(cpu)->ring;

		*ring = (struct op_ring){ .size = size,
					  .largest_record = largest_record(),
					  .wake_level = wake_level(size),
					  .copy_level = usable / 4 * 3,
					  .urgent_level = usable / 8 * 7 };
		ring->data =
			__vmalloc(size + ring->largest_record,
				  GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
		if (!ring->data) {
			op_rings_free();
			op_verdict(OP_VERDICT_ERROR, "out of memory; lower cpu_buffer_size");
			return -ENOMEM;
		}
	}
	return 0;
}

void op_rings_free(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		vfree(op_cpu(cpu)->ring.data);
		op_cpu(cpu)->ring.data = NULL;
	}
}
