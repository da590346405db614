// SPDX-License-Identifier: GPL-2.0
#include "events/for_metrics.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SLOT_CYCLES 4

/*
 * Of each row's names, the first that the machine has is taken. Its count is that of cycles over
 * its rarity, so it gets about half as many samples as instructions do where it begins to matter.
 */
#define MISSES(rarity, names) #rarity " " #names "\0"
/* Events that split the cycles. The first row that the machine has in full is taken. */
#define STALLS(names) #names "\0"

/* clang-format off */
static const char misses[] =
	MISSES(25, L1-dcache-load-misses)
	MISSES(100, L2D_CACHE_REFILL L2_CACHE_MISS LLC_MISSES cache-misses)
	MISSES(50, BR_MIS_PRED_RETIRED branch-misses)
	MISSES(50, L1-icache-load-misses)
	MISSES(50, DTLB_WALK L2_DTLB_MISSES dTLB-load-misses)
	MISSES(50, ITLB_WALK iTLB-load-misses)
	MISSES(100, LLC-load-misses);

static const char stalls[] =
	STALLS(STALL_FRONTEND STALL_BACKEND INST_SPEC)
	STALLS(IC_DEP_STALL IUTLB_DEP_STALL OTHER_IQ_DEP_STALL LD_DEP_STALL ST_DEP_STALL
	       AGU_DEP_STALL SIMD_DEP_STALL OTHER_INTERLOCK_STALL)
	STALLS(ISS_EMPTY ISS_NO_DISP);

/* In their place, for the cores whose number of issue slots is known. */
static const char slots[] =
	STALLS(STALL_SLOT STALL_SLOT_FRONTEND STALL_SLOT_BACKEND OP_RETIRED OP_SPEC);
/* clang-format on */

struct list {
	const struct op_machine *machine;
	struct op_event_spec *specs;
	int count;
	/* Of cycles, which the others follow. */
	struct op_stream_event model;
	bool overflowed;
};

/* Takes the name at *@names, and moves on to the next. NULL if the machine lacks that event. */
static const struct op_event_spec *add(struct list *list, const char **names, uint64_t count)
{
	size_t length = strcspn(*names, " ");
	char *text = op_format("%.*s:%u::%u:%u", (int)length, *names,
			       count < OP_MAX_COUNT ? (uint32_t)count ?: 1 : OP_MAX_COUNT,
			       list->model.kernel, list->model.user);
	struct op_event_spec spec;
	struct op_error ignored;
	bool is_lacking =
		op_parse_event_spec(list->machine, text, OP_SPEC_SAMPLED, &spec, &ignored);

	free(text);
	*names += length + !!(*names)[length];
	if (is_lacking)
		return NULL;
	for (int i = 0; i < list->count; i++) {
		if (list->specs[i].row == spec.row)
			return &list->specs[i];
	}
	list->overflowed |= list->count == OP_MAX_EVENTS;
	list->count -= list->count == OP_MAX_EVENTS;
	list->specs[list->count] = spec;
	return &list->specs[list->count++];
}

static bool add_stalls(struct list *list, const char *rows, uint64_t count)
{
	for (int before = list->count; *rows; rows++) {
		bool has_all = true;

		while (*rows)
			has_all &= !!add(list, &rows, count);
		if (has_all)
			return true;
		list->count = before;
	}
	return false;
}

int op_add_metric_events(const struct op_machine *machine,
			 struct op_event_spec specs[OP_MAX_EVENTS], int count,
			 uint32_t cycles_count, struct op_error *error)
{
	struct list list = { machine, specs, count, { .kernel = 1, .user = 1 }, false };
	const char *names = "cycles instructions BR_MIS_PRED";
	const struct op_event_spec *cycles = add(&list, &names, cycles_count);
	bool has_slots = !fnmatch("arm/armv8-nv[12]", machine->cpu->type, 0);

	if (cycles)
		list.model = cycles->event;
	if (!cycles || !add(&list, &names, list.model.count))
		return op_fail(
			error,
			"--metrics needs counters of cycles and instructions on every CPU: see ophelp.");
	for (const char *row = misses; *row; row += strlen(row) + 1) {
		const char *name = strchr(row, ' ') + 1;

		while (*name && !add(&list, &name, list.model.count / atoi(row)))
			;
	}
	if (has_slots && add_stalls(&list, slots, (uint64_t)list.model.count * SLOT_CYCLES))
		add(&list, &names, list.model.count / 50);
	else
		add_stalls(&list, stalls, list.model.count);
	if (list.overflowed)
		return op_fail(error, "With those of --metrics there are more than %d events.",
			       OP_MAX_EVENTS);
	return list.count;
}
