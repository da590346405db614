// SPDX-License-Identifier: GPL-2.0
#include "profile/path_pairs.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

struct matcher {
	struct op_paired_path *items;
	/* Each group is a ring: by path, the next of its namesakes. */
	uint32_t *next;
	/* The directories of scripts that have the same path in both profiles. */
	struct op_strings unmoved;
	/* "OLD\nNEW" for each directory that a pair has shown to have moved. */
	struct op_strings moves;
};

#define for_each_namesake(other, matcher, number)                         \
	for (uint32_t other = (matcher)->next[number]; other != (number); \
	     other = (matcher)->next[other])

uint32_t op_add_path(struct op_path_pairs *pairs, struct op_paired_path path, const char *group)
{
	uint32_t number =
		op_strings_take(&pairs->keys, op_format("%d%s\n%s", path.side, group, path.path));

	path.group = op_strings_add(&pairs->groups, group);
	path.twin = OP_NOT_FOUND;
	if (number == pairs->count)
		*op_append(pairs->items, pairs->count) = path;
	return number;
}

/* The start of the component before the one at @at. */
static const char *step_back(const char *path, const char *at)
{
	const char *slash = memrchr(path, '/', at - 1 - path);

	return slash ? slash + 1 : path;
}

/* Gives the length of each path before the directories that both end in, and counts those. */
static unsigned int share_directories(const char *a, const char *b, int lengths[2])
{
	const char *x = op_base_name(a), *y = op_base_name(b);
	unsigned int count = 0;

	for (; x > a && y > b; count++) {
		const char *before_x = step_back(a, x), *before_y = step_back(b, y);

		if (x - before_x != y - before_y || memcmp(before_x, before_y, x - before_x))
			break;
		x = before_x;
		y = before_y;
	}
	lengths[0] = x - a;
	lengths[1] = y - b;
	return count;
}

/* By the directories that they end in, and then by how much of a library's version they share. */
static uint64_t likeness(const char *a, const char *b)
{
	const char *x = op_base_name(a), *y = op_base_name(b);
	size_t same = 0;
	int lengths[2];

	if (!strcmp(a, b))
		return UINT64_MAX;
	while (x[same] && x[same] == y[same])
		same++;
	return ((uint64_t)share_directories(a, b, lengths) << 32) + same + 1;
}

/* OP_NOT_FOUND if the other profile has none, or two that are equally like it. */
static uint32_t most_alike(const struct matcher *matcher, uint32_t number)
{
	const struct op_paired_path *items = matcher->items;
	uint32_t best = OP_NOT_FOUND;
	uint64_t most = 0;

	for_each_namesake(other, matcher, number)
	{
		uint64_t score = items[other].side == items[number].side ?
					 0 :
					 likeness(items[number].path, items[other].path);

		if (score && score >= most) {
			best = score > most ? other : OP_NOT_FOUND;
			most = score;
		}
	}
	return best;
}

static char *describe_move(const char *old, const char *new)
{
	int lengths[2];

	share_directories(old, new, lengths);
	return op_format("%.*s\n%.*s", lengths[0], old, lengths[1], new);
}

static char *directory_before(const char *path, const char *at)
{
	return op_format("%.*s", (int)(at - path), path);
}

static bool is_in_unmoved_tree(const struct matcher *matcher, const char *path)
{
	bool found = false;

	for (const char *at = op_base_name(path); !found && at > path; at = step_back(path, at)) {
		char *directory = directory_before(path, at);

		found = op_strings_find(&matcher->unmoved, directory) != OP_NOT_FOUND;
		free(directory);
	}
	return found;
}

static void make_twins(struct matcher *matcher, uint32_t old, uint32_t new)
{
	matcher->items[old].twin = new;
	matcher->items[new].twin = old;
}

static void pair_same_path(struct matcher *matcher, uint32_t old)
{
	const char *path = matcher->items[old].path;

	for_each_namesake(new, matcher, old)
	{
		if (strcmp(path, matcher->items[new].path))
			continue;
		make_twins(matcher, old, new);
		if (matcher->items[old].is_script)
			op_strings_take(&matcher->unmoved,
					directory_before(path, op_base_name(path)));
	}
}

static void pair_most_alike(struct matcher *matcher, uint32_t old)
{
	uint32_t new = most_alike(matcher, old);
	const char *from = matcher->items[old].path, *to;
	int lengths[2];

	if (new == OP_NOT_FOUND || most_alike(matcher, new) != old)
		return;
	to = matcher->items[new].path;
	/* Beside an app.py that stayed, web/utils.py and store/utils.py are two modules. */
	if (matcher->items[old].is_script && !share_directories(from, to, lengths) &&
	    (is_in_unmoved_tree(matcher, from) || is_in_unmoved_tree(matcher, to)))
		return;
	make_twins(matcher, old, new);
	op_strings_take(&matcher->moves, describe_move(from, to));
}

/* Such as a tree's own utils.py, which is no more like its new self than a package's is. */
static void pair_moved_with_others(struct matcher *matcher, uint32_t old)
{
	const struct op_paired_path *items = matcher->items;

	for_each_namesake(new, matcher, old)
	{
		char *move;

		if (items[new].side == OP_OLD || items[new].twin != OP_NOT_FOUND ||
		    items[old].twin != OP_NOT_FOUND)
			continue;
		move = describe_move(items[old].path, items[new].path);
		if (op_strings_find(&matcher->moves, move) != OP_NOT_FOUND)
			make_twins(matcher, old, new);
		free(move);
	}
}

static void tell_from_namesakes(struct matcher *matcher, uint32_t number)
{
	struct op_paired_path *path = &matcher->items[number];

	for_each_namesake(other, matcher, number)
	{
		const char *rival = matcher->items[other].path, *name;
		int lengths[2];

		if (other == path->twin || strcmp(op_base_name(path->path), op_base_name(rival)))
			continue;
		share_directories(path->path, rival, lengths);
		name = lengths[0] ? step_back(path->path, path->path + lengths[0]) : path->path;
		if (strlen(name) > strlen(path->name))
			path->name = name;
	}
}

static uint32_t *link_groups(const struct op_path_pairs *pairs)
{
	uint32_t *next = op_calloc(pairs->count, sizeof(*next));
	uint32_t *first = op_calloc(pairs->groups.count, sizeof(*first));

	memset(first, 0xff, pairs->groups.count * sizeof(*first));
	for (uint32_t i = 0; i < pairs->count; i++) {
		uint32_t *head = &first[pairs->items[i].group];

		if (*head == OP_NOT_FOUND)
			*head = i;
		next[i] = next[*head];
		next[*head] = i;
	}
	free(first);
	return next;
}

void op_pair_paths(struct op_path_pairs *pairs)
{
	/* The surest rule first. Each learns from those before it. */
	static void (*const rules[])(struct matcher *, uint32_t) = { pair_same_path,
								     pair_most_alike,
								     pair_moved_with_others };
	struct matcher matcher = { pairs->items, .next = link_groups(pairs) };

	for (size_t rule = 0; rule < ARRAY_SIZE(rules); rule++) {
		for (size_t i = 0; i < pairs->count; i++) {
			if (pairs->items[i].side == OP_OLD && pairs->items[i].twin == OP_NOT_FOUND)
				rules[rule](&matcher, i);
		}
	}
	for (size_t i = 0; i < pairs->count; i++)
		tell_from_namesakes(&matcher, i);
	op_strings_free(&matcher.moves);
	op_strings_free(&matcher.unmoved);
	free(matcher.next);
}

void op_path_pairs_free(struct op_path_pairs *pairs)
{
	op_strings_free(&pairs->groups);
	op_strings_free(&pairs->keys);
	free(pairs->items);
}
