// SPDX-License-Identifier: GPL-2.0
#include "tallies.h"

static void insert(struct tallies *tallies, struct tally *tally)
{
	struct tally **bucket = tally_bucket(tallies, tally->key, tally->detail);

	tally->next = *bucket;
	*bucket = tally;
	tallies->count++;
}

static bool grow(struct tallies *tallies)
{
	struct tallies larger = { .nr_buckets = 4 * tallies->count + 256 };

	larger.buckets = calloc(larger.nr_buckets, sizeof(*larger.buckets));
	if (!larger.buckets)
		return false;
	for (size_t i = 0; i < tallies->nr_buckets; i++) {
		for (struct tally *tally = tallies->buckets[i], *next; tally; tally = next) {
			next = tally->next;
			insert(&larger, tally);
		}
	}
	free(tallies->buckets);
	*tallies = larger;
	return true;
}

struct tally *tally_add(struct tallies *tallies, void *key, uintptr_t detail, PyObject *object)
{
	struct tally *tally;

	if (2 * tallies->count >= tallies->nr_buckets && !grow(tallies))
		return NULL;
	tally = malloc(sizeof(*tally));
	if (!tally)
		return NULL;
	*tally = (struct tally){ .key = key, .detail = detail, .object = object };
	Py_XINCREF(object);
	insert(tallies, tally);
	return tally;
}

void tallies_forget_counts(struct tallies *tallies)
{
	for (size_t i = 0; i < tallies->nr_buckets; i++) {
		for (struct tally *tally = tallies->buckets[i]; tally; tally = tally->next)
			tally->counts = NULL;
	}
}

void tallies_clear(struct tallies *tallies)
{
	/* Dropping a reference can run any code. */
	struct tallies old = *tallies;

	*tallies = (struct tallies){ 0 };
	for (size_t i = 0; i < old.nr_buckets; i++) {
		for (struct tally *tally = old.buckets[i], *next; tally; tally = next) {
			next = tally->next;
			Py_XDECREF(tally->object);
			free(tally);
		}
	}
	free(old.buckets);
}
