// SPDX-License-Identifier: GPL-2.0
/* Sizes and allocates the rings. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "buffer/diagnosis.h"
#include "buffer/ring.h"
#include "buffer/ring_memory.h"
#include "oprofilefs/python.h"
#include "state/config.h"

#define MAX_RING_SIZE SZ_64M
/* The unwinder must see a new image soon, to let frame pointers take over. */
#define COPYING_WAKE_LEVEL SZ_128K
/* A dear sample is a large one too, so this is a few milliseconds of the profiler's work. */
#define PACED_WAKE_LEVEL SZ_128K
#define LOWEST_PACED_LEVEL SZ_4K
#define SMALLEST_WALL_MEMORY SZ_256K
#define MAX_WALL_RING_SIZE SZ_512K

static unsigned long largest_record(void)
{
	unsigned long frames = op_active.depth ? op_active.depth + OP_MAX_FRAMES - OP_MAX_DEPTH : 1;
	unsigned long size =
		sizeof(struct op_sample_record) + frames * sizeof(struct op_stream_frame);

	if (op_active.unwind != OP_UNWIND_FP)
		size += sizeof(struct op_record) + sizeof(struct op_stack_copy) +
			op_active.copy_size + OP_MAX_COPY_MAPPINGS * sizeof(struct op_copy_mapping);
	if (op_settings.wall_rate)
		size += 2 * OP_MAX_WAIT_SIZE;
	if (op_active.timeline)
		size += sizeof(struct op_time_attachment);
	if (op_active.python_frames)
		size = max_t(unsigned long, OP_MAX_CODE_RECORD,
			     size + sizeof(struct op_python_attachment) +
				     OP_MAX_PYTHON_FRAMES * sizeof(struct op_python_frame));
	return max_t(unsigned long, size,
		     sizeof(struct op_task_record) + OP_MAX_TASK_NAMES * OP_TASK_NAME_SIZE);
}

/* cpu_buffer_size counts entries, which are taken to be of a usual size. */
static unsigned long entry_size(void)
{
	return !op_active.depth ? 64 : op_active.unwind == OP_UNWIND_FP ? 256 : 512;
}

static unsigned long smallest_ring(void)
{
	return roundup_pow_of_two(4 * largest_record());
}

/* Halves @size until all the rings fit in @pages, or are as small as they can be. */
static unsigned long fit_into(unsigned long size, unsigned long pages)
{
	while (size > smallest_ring() &&
	       DIV_ROUND_UP(size + largest_record(), PAGE_SIZE) > pages / num_possible_cpus())
		size /= 2;
	return size;
}

static unsigned long ring_size(void)
{
	unsigned long size = roundup_pow_of_two(op_settings.cpu_buffer_size * entry_size());

	size = clamp_t(unsigned long, size, smallest_ring(), MAX_RING_SIZE);
	if (op_settings.cpu_buffer_size != OP_DEFAULT_CPU_BUFFER_SIZE)
		return size;
	return fit_into(size, si_mem_available() / OP_MEMORY_SHARE_RINGS);
}

unsigned long op_wall_memory(void)
{
	return max_t(unsigned long, si_mem_available() / OP_MEMORY_SHARE_WAITS * PAGE_SIZE,
		     SMALLEST_WALL_MEMORY);
}

/* Its writer waits for room, so a small one loses nothing. */
static unsigned long wall_ring_size(void)
{
	unsigned long size = rounddown_pow_of_two(op_wall_memory() / 4);

	return max(min_t(unsigned long, size, MAX_WALL_RING_SIZE), smallest_ring());
}

static int refuse(unsigned long size, const char *why, unsigned long pages)
{
	unsigned long smaller = fit_into(max(size / 2, smallest_ring()), pages);

	if (smaller == size)
		op_verdict(
			OP_VERDICT_ERROR,
			"%u buffers of %lu KB %s; lower stack_copy_size (opcontrol --stack-copy-size=1024), or leave out call graphs",
			num_possible_cpus(), size / SZ_1K, why);
	else
		op_verdict(
			OP_VERDICT_ERROR,
			"%u buffers of %lu KB %s; lower cpu_buffer_size (opcontrol --cpu-buffer-size=%lu)",
			num_possible_cpus(), size / SZ_1K, why, max(smaller / entry_size(), 64UL));
	return -ENOMEM;
}

static unsigned long wake_level(unsigned long size)
{
	u32 used = op_settings.buffer_size - op_settings.buffer_watershed;
	unsigned long level = div_u64((u64)size * used, op_settings.buffer_size);

	if (op_active.unwind != OP_UNWIND_FP)
		level = min3(level, size / 4, (unsigned long)COPYING_WAKE_LEVEL);
	return clamp(level, 1UL, size / 2);
}

static bool allocate(struct op_ring *ring, unsigned long size)
{
	unsigned long usable = size - largest_record();

	*ring = (struct op_ring){ .size = size,
				  .largest_record = largest_record(),
				  .wake_level = wake_level(size),
				  .highest_wake_level = wake_level(size),
				  .copy_level = usable / 4 * 3,
				  .urgent_level = usable / 8 * 7 };
	ring->data = __vmalloc(size + ring->largest_record,
			       GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	return ring->data;
}

int op_rings_alloc(const struct op_event_table *events)
{
	unsigned long size = ring_size();
	unsigned int cpu;
	bool allocated;

	if ((size >> PAGE_SHIFT) * num_possible_cpus() > totalram_pages() / 4)
		return refuse(size, "would take over a quarter of memory", si_mem_available() / 4);
	allocated = op_events_find(events, OP_KIND_WALL) < 0 ||
		    allocate(&op_wall_sampler.ring, wall_ring_size());
	for_each_possible_cpu(cpu)
		allocated = allocated && allocate(&op_cpu_sampler(cpu)->ring, size);
	if (allocated)
		return 0;
	op_rings_free();
	return refuse(size, "do not fit: out of memory", si_mem_available() / 4);
}

void op_rings_pace(unsigned int thinning)
{
	unsigned long level = max(PACED_WAKE_LEVEL >> thinning, LOWEST_PACED_LEVEL);
	unsigned int cpu;

	/* A few dozen stack copies reach the level already. */
	if (READ_ONCE(op_active.unwind) != OP_UNWIND_FP)
		return;
	for_each_possible_cpu(cpu) {
		struct op_ring *ring = &op_cpu_sampler(cpu)->ring;

		WRITE_ONCE(ring->wake_level, min(ring->highest_wake_level, level));
	}
}

void op_rings_free(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		vfree(sampler->ring.data);
		sampler->ring.data = NULL;
		/* The next session may have no use for this ring, which must then look empty. */
		sampler->ring.tail = 0;
	}
}
