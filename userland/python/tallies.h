/* SPDX-License-Identifier: GPL-2.0 */
/* A table by a pointer and a number. A dictionary would cost an allocation for each look-up. */
#ifndef OPROFILE_PYTHON_TALLIES_H
#define OPROFILE_PYTHON_TALLIES_H

#include "ledger.h"

struct tally {
	void *key;
	uintptr_t detail;
	struct tally *next;
	/* A code object, which is kept alive so that its address is not used again; or NULL. */
	PyObject *object;
	/* For a function, its entry in the ledger. */
	uint32_t entry;
	/* For an arc, the function that is called. */
	struct tally *function;
	size_t under_way;
	/* For an arc or a line. NULL until this process has counted it. */
	struct ledger_counts *counts;
};

struct tallies {
	struct tally **buckets;
	size_t nr_buckets;
	size_t count;
};

static inline struct tally **tally_bucket(const struct tallies *tallies, void *key,
					  uintptr_t detail)
{
	uint32_t hash = ((uintptr_t)key + detail * 31) * 2654435761U;

	return &tallies->buckets[(uint64_t)hash * tallies->nr_buckets >> 32];
}

static inline struct tally *tally_find(const struct tallies *tallies, void *key, uintptr_t detail)
{
	struct tally *tally = tallies->buckets ? *tally_bucket(tallies, key, detail) : NULL;

	while (tally && (tally->key != key || tally->detail != detail))
		tally = tally->next;
	return tally;
}

/* Takes a reference to any @object. NULL if there is no memory. A tally never moves. */
struct tally *tally_add(struct tallies *tallies, void *key, uintptr_t detail, PyObject *object);
void tallies_forget_counts(struct tallies *tallies);
void tallies_clear(struct tallies *tallies);

#endif
