/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The buffer folder holds what waits for the reader: samples in a ring for each sampler, and
 * all other records in the metadata queue. Rings take no lock; the queue takes a mutex.
 *
 * This is one sampler's ring of typed records. It has one writer at a time, and one
 * reader. Positions run freely and are masked on use. A record that starts
 * before the end runs on into slack after it, so it is always built in place, in one
 * piece; the bytes that it would have covered at the start go unused.
 */
#ifndef OPROFILE_BUFFER_RING_H
#define OPROFILE_BUFFER_RING_H

#include <asm/barrier.h>

#include "state/sampler.h"

static inline void *op_ring_at(const struct op_ring *ring, unsigned long position)
{
	return ring->data + (position & (ring->size - 1));
}

/* Room for the largest record, or NULL. */
static inline void *op_ring_reserve(struct op_ring *ring)
{
	/* Pairs with op_ring_consume(): the reader is done with what we overwrite. */
	unsigned long tail = smp_load_acquire(&ring->tail);

	if (ring->head - tail + ring->largest_record > ring->size)
		return NULL;
	return op_ring_at(ring, ring->head);
}

/* For the fast path, which wakes nobody: NULL from the wake level on, at most half full. */
static inline void *op_ring_reserve_fast(struct op_ring *ring)
{
	/* As above. */
	unsigned long tail = smp_load_acquire(&ring->tail);

	return ring->head - tail < READ_ONCE(ring->wake_level) ? op_ring_at(ring, ring->head) :
								 NULL;
}

static inline void op_ring_commit(struct op_ring *ring, unsigned long size)
{
	/* Pairs with op_ring_head(): the record is complete before it is seen. */
	smp_store_release(&ring->head, ring->head + size);
}

static inline unsigned long op_ring_head(const struct op_ring *ring)
{
	/* Pairs with op_ring_commit(). */
	return smp_load_acquire(&ring->head);
}

static inline void op_ring_consume(struct op_ring *ring, unsigned long size)
{
	/* Pairs with op_ring_reserve(). */
	smp_store_release(&ring->tail, ring->tail + size);
}

static inline unsigned long op_ring_fill(const struct op_ring *ring)
{
	return READ_ONCE(ring->head) - READ_ONCE(ring->tail);
}

#endif
