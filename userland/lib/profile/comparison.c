// SPDX-License-Identifier: GPL-2.0
#include "profile/comparison.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "profile/cuts.h"
#include "profile/graph.h"

const char *const op_diff_view_names[] = {
	"function", "image", "process", "inclusive", "tree", NULL
};

const char *const op_per_names[] = { NULL, "run", "second", NULL };

/* Whatever their counts. */
static bool count_alike(const struct op_event *a, const struct op_event *b)
{
	return !strcmp(a->name, b->name) && a->unit_mask == b->unit_mask && a->extra == b->extra;
}

/* One event is compared by its own count. Cycles and the timer have only time in common. */
static bool choose_events(struct op_comparison *comparison, const struct op_profile *old,
			  const struct op_profile *new, bool by_time)
{
	for (size_t i = 0; i < new->nr_groups; i++) {
		for (size_t j = 0; j < old->nr_groups; j++) {
			const struct op_event *a = old->groups[j].event, *b = new->groups[i].event;
			bool are_times = a->period_ns && b->period_ns;

			if (by_time ? !are_times :
				      !count_alike(a, b) || !((a->count && b->count) || are_times))
				continue;
			comparison->events[OP_OLD] = a;
			comparison->events[OP_NEW] = b;
			comparison->in_time = by_time || !a->count || !b->count;
			return true;
		}
	}
	return false;
}

/* The totals of unequal groups, or of stretches of time, say nothing of which costs more. */
static enum op_per choose_per(const struct op_profile *old, const struct op_profile *new)
{
	const struct op_session *a = &old->recording.session, *b = &new->recording.session;
	uint64_t nr_old = op_session_stat(a, OP_STAT_NAME_PROFILES) ?: 1;
	uint64_t nr_new = op_session_stat(b, OP_STAT_NAME_PROFILES) ?: 1;
	enum op_per per = a->run.rotation || b->run.rotation ? OP_PER_SECOND :
			  nr_old + nr_new > 2		     ? OP_PER_RUN :
							       OP_PER_AS_NEEDED;

	if (new->options->per)
		return new->options->per;
	if (per == OP_PER_SECOND || nr_old != nr_new)
		op_warn("the sides have %" PRIu64 " and %" PRIu64
			" profiles, of %.1f and %.1f s, so costs are per %s and not totals. Choose with --per=run or --per=second.",
			nr_old, nr_new, op_elapsed_ns(&old->recording) / 1e9,
			op_elapsed_ns(&new->recording) / 1e9, op_per_names[per]);
	return per;
}

static int gather_runs(struct op_comparison *comparison, enum op_side side,
		       const struct op_recording *recording, struct op_error *error)
{
	uint32_t events = 0;

	for (size_t i = 0; i < recording->session.nr_events; i++) {
		if (count_alike(&recording->session.events[i], comparison->events[side]))
			events |= op_event_bit(i);
	}
	op_gather_runs(&comparison->runs[side], recording, events, comparison->per);
	if (comparison->runs[side].divisor > 0)
		return 0;
	return op_fail(error, "the %s profile does not say how long it ran: give --per=run",
		       side == OP_OLD ? "old" : "new");
}

static void make_columns(struct op_comparison *comparison)
{
	struct op_columns *old = &comparison->columns[OP_OLD], *new = &comparison->columns[OP_NEW];
	size_t count = 0;

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		struct op_columns *columns = &comparison->columns[side];

		op_columns_by_event(columns, comparison->pairing.profiles[side]);
		for (size_t i = 0; i < columns->count; i++) {
			const struct op_event *event = columns->events[i];
			double unit = comparison->in_time ? event->period_ns : event->count;

			if (!count_alike(event, comparison->events[side]))
				unit = 0;
			unit /= comparison->runs[side].divisor;
			*op_append(comparison->units, count) = unit;
			comparison->grains[side] = fmax(comparison->grains[side], unit);
		}
	}
	for (size_t i = 0; i < new->profile->nr_groups; i++)
		new->of_group[i] += old->count;
	comparison->first_new_column = old->count;
	old->count = new->count = count;
}

static void add_cost(const struct op_comparison *comparison, struct op_change *change,
		     size_t column, uint64_t samples, uint64_t squares)
{
	struct op_cost *cost =
		&change->costs[column < comparison->first_new_column ? OP_OLD : OP_NEW];

	cost->amount += comparison->units[column] * samples;
	cost->samples += samples;
	cost->squares += squares;
}

static double unit_of(const struct op_comparison *comparison, enum op_side side,
		      const struct op_trace *trace)
{
	return comparison->units[comparison->columns[side].of_group[trace->group]];
}

/* With idle time, every second would cost the same. */
static bool is_compared(const struct op_comparison *comparison, enum op_side side,
			const struct op_trace *trace)
{
	const struct op_profile *profile = comparison->pairing.profiles[side];

	return unit_of(comparison, side, trace) > 0 &&
	       !(comparison->per == OP_PER_SECOND &&
		 op_is_idle(&profile->recording.session, op_trace_context(profile, trace)));
}

/* With no @changes, the one item is the total. */
double *op_batch_costs(const struct op_comparison *comparison, const struct op_changes *changes,
		       enum op_side side, size_t number)
{
	const struct op_profile *profile = comparison->pairing.profiles[side];
	const struct op_runs *runs = &comparison->runs[side];
	const struct op_batch *batch = &runs->batches[number];
	uint64_t *counts = op_calloc(op_stack_id(profile->recording.session.stacks.nr_words) + 1,
				     sizeof(*counts));
	double *costs = op_calloc(changes ? changes->count : 1, sizeof(*costs));

	for (size_t i = batch->first; i < batch->first + batch->count; i++) {
		size_t count;
		struct op_share *shares =
			op_read_shares(&profile->recording.parts, &profile->recording.session,
				       runs->order[i], &count);

		while (count--)
			counts[op_stack_id(shares[count].stack)] += shares[count].count;
		free(shares);
	}
	for (size_t i = 0; i < profile->nr_traces; i++) {
		const struct op_trace *trace = &profile->traces[i];
		double cost = counts[op_stack_id(trace->stored)] * unit_of(comparison, side, trace);

		if (!(cost > 0) || !is_compared(comparison, side, trace))
			continue;
		if (!changes) {
			*costs += cost;
			continue;
		}
		for (size_t link = changes->starts[side][i]; link < changes->starts[side][i + 1];
		     link++)
			costs[changes->links[side][link]] += cost;
	}
	free(counts);
	return costs;
}

/* Sets the spread and the noise of @items: those of @changes, or else the total. */
static void measure_noise(const struct op_comparison *comparison, const struct op_changes *changes,
			  struct op_change *items, size_t count)
{
	struct op_moments(*moments)[OP_NR_SIDES] = op_calloc(count, sizeof(*moments));

	for (enum op_side side = OP_OLD; op_has_spread(comparison) && side < OP_NR_SIDES; side++) {
		for (size_t batch = 0; batch < comparison->runs[side].nr_batches; batch++) {
			double *costs = op_batch_costs(comparison, changes, side, batch);

			for (size_t i = 0; i < count; i++) {
				moments[i][side].xx += costs[i] * costs[i];
				moments[i][side].xf +=
					costs[i] * comparison->runs[side].batches[batch].fraction;
			}
			free(costs);
		}
	}
	for (size_t i = 0; i < count; i++) {
		const double costs[] = { items[i].costs[OP_OLD].amount,
					 items[i].costs[OP_NEW].amount };

		items[i].spread = op_spread(comparison->runs, moments[i], costs);
		items[i].noise = op_noise(comparison, &items[i], OP_NOISE_DEVIATIONS);
	}
	free(moments);
}

static void measure_sampling(struct op_comparison *comparison, enum op_side side)
{
	const struct op_profile *profile = comparison->pairing.profiles[side];
	const struct op_session *session = &profile->recording.session;
	const struct op_quality *quality = &profile->quality;
	double stored = 0, of_event = 0, busy_ns = 0, periods = quality->received,
	       throttled = quality->throttled;

	op_for_each_stack(stack, &session->stacks) {
		const struct op_event *event =
			&session->events[session->contexts[stack->context].event];

		stored += stack->count;
		if (count_alike(event, comparison->events[side]))
			of_event += stack->count;
		if (!op_is_elapsed_time(event))
			busy_ns += (double)stack->count * event->period_ns;
	}
	/* A row's own time is not known here, so its events are taken to come at the mean rate. */
	comparison->turn_grains[side] = of_event * comparison->grains[side] *
					op_turn_spread_ns(comparison->events[side]) /
					fmax(busy_ns ?: op_elapsed_ns(&profile->recording), 1);
	/* What was filtered or lost is not kept by event. */
	comparison->nr_taken[side] = of_event * fmax(quality->received / stored, 1);
	if (comparison->events[side]->unit == OP_UNIT_WALL_TIME) {
		periods = of_event;
		throttled = op_session_stat(session, op_stat_names[OP_STAT_WALL_THROTTLED]);
	}
	if (throttled < periods)
		comparison->grains[side] *= periods / (periods - throttled);
}

/*
 * If nothing changed, both sides measure one cost, so its variance comes from both: a row with
 * no sample on the coarser side is not thereby known exactly. The number of samples that a counter
 * takes varies only as its periods do, and each then falls in this code or not, at worst by chance.
 */
static double sampling_noise(const struct op_comparison *comparison, const struct op_change *change,
			     double deviations)
{
	double grains[OP_NR_SIDES], interrupts = 0, rate = 0, spread = 0, skew;

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_cost *cost = &change->costs[side];
		double share = fmin(cost->samples / comparison->nr_taken[side], 1);

		/* The rate may have been lower while this code ran than it was on the whole. */
		grains[side] =
			comparison->grains[side] *
			op_thinned_weight(cost->samples ? cost : &comparison->total.costs[side]);
		interrupts += cost->amount / grains[side];
		rate += 1 / grains[side];
		spread += grains[side] * (1 - share + share * OP_PERIOD_VARIANCE) +
			  comparison->turn_grains[side];
	}
	/* A few coarse samples overshoot more often than a normal curve says: Cornish and Fisher. */
	skew = (grains[OP_NEW] - grains[OP_OLD]) * (deviations * deviations - 1) / 6;
	return deviations * sqrt(interrupts / rate * spread) +
	       fmax(op_growth(change) < 0 ? -skew : skew, 0);
}

double op_noise(const struct op_comparison *comparison, const struct op_change *change,
		double deviations)
{
	double student = deviations == OP_NOISE_DEVIATIONS ?
				 comparison->student :
				 op_student(comparison->runs, deviations);

	return fmax(sampling_noise(comparison, change, deviations), student * change->spread);
}

double op_deviations_for(size_t count)
{
	double deviations = OP_NOISE_DEVIATIONS;

	while (count * erfc(deviations / M_SQRT2) > erfc(OP_NOISE_DEVIATIONS / M_SQRT2))
		deviations += 0.01;
	return deviations;
}

int op_comparison_init(struct op_comparison *comparison, const struct op_profile *old,
		       const struct op_profile *new, struct op_error *error)
{
	bool has_others = false;

	*comparison =
		(struct op_comparison){ .total = { OP_NOT_FOUND, OP_NOT_FOUND, OP_NOT_FOUND } };
	if (!choose_events(comparison, old, new, false) &&
	    !choose_events(comparison, old, new, true))
		return op_fail(
			error,
			"the old profile counts %s and the new one %s, which cannot be compared",
			old->groups[0].event->name, new->groups[0].event->name);
	comparison->per = choose_per(old, new);
	if (gather_runs(comparison, OP_OLD, &old->recording, error) ||
	    gather_runs(comparison, OP_NEW, &new->recording, error))
		return -1;
	comparison->student = op_student(comparison->runs, OP_NOISE_DEVIATIONS);
	if (op_has_spread(comparison) && op_freedom(comparison->runs) < OP_LEAST_FREEDOM - 0.5)
		op_warn("so few runs say little of their spread, and noise may be larger than is shown. Take at least three on each side.");
	op_pair(&comparison->pairing, old, new);
	op_warn_of_whole_images(&comparison->pairing);
	make_columns(comparison);
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_profile *profile = comparison->pairing.profiles[side];

		measure_sampling(comparison, side);
		op_for_each_trace(trace, profile) {
			if (is_compared(comparison, side, trace))
				add_cost(comparison, &comparison->total,
					 comparison->columns[side].of_group[trace->group],
					 trace->count, op_trace_squares(profile, trace));
			has_others |= !(unit_of(comparison, side, trace) > 0);
		}
	}
	if (!comparison->total.costs[OP_OLD].samples)
		return op_fail(error, "the old profile has only idle time");
	measure_noise(comparison, NULL, &comparison->total, 1);
	if (has_others)
		op_warn("only %s is compared. Choose another event with event:NAME.",
			comparison->events[OP_NEW]->name);
	return 0;
}

void op_comparison_free(struct op_comparison *comparison)
{
	op_columns_free(&comparison->columns[OP_OLD]);
	op_columns_free(&comparison->columns[OP_NEW]);
	free(comparison->runs[OP_OLD].order);
	free(comparison->runs[OP_NEW].order);
	free(comparison->units);
	op_pairing_free(&comparison->pairing);
}

/* Traces, on their way into the changes. Those are numbered as the sums are. */
struct adding {
	struct op_changes *changes;
	struct op_pairing *pairing;
	struct op_aggregate *sums;
	/* By name. Both sides must agree on what a tree leaves out, or their paths would differ. */
	const bool *is_listed;
	enum op_side side;
	const struct op_trace *trace;
	/* The end of this trace's links; NULL if none are kept. */
	size_t *nr_links;
};

static void add_link(const struct adding *adding, uint32_t item)
{
	if (adding->nr_links)
		*op_append(adding->changes->links[adding->side], *adding->nr_links) = item;
}

static uint32_t add_item(const struct adding *adding, uint32_t parent, uint32_t image,
			 uint32_t name, bool listed)
{
	struct op_changes *changes = adding->changes;
	const struct op_key key = { parent, image, name };
	uint32_t item = adding->nr_links ? op_aggregate_find(adding->sums, key) : OP_NOT_FOUND;
	bool is_counted =
		item != OP_NOT_FOUND && adding->sums->items[item].last_counted == adding->trace;

	item = op_aggregate_add(adding->sums, key, adding->trace, false);
	if (!is_counted && changes->view != OP_DIFF_STACKS)
		add_link(adding, item);
	if (item == changes->count)
		*op_append(changes->items, changes->count) =
			(struct op_change){ .parent = parent, .image = image, .name = name };
	changes->items[item].listed |= listed;
	return item;
}

static uint32_t add_object(const struct adding *adding, uint32_t object)
{
	return add_item(adding, OP_NOT_FOUND, adding->pairing->image_of[adding->side][object],
			OP_NOT_FOUND, true);
}

static uint32_t add_function(const struct adding *adding, uint32_t parent, uint32_t location)
{
	const struct op_pairing *pairing = adding->pairing;
	const struct op_profile *profile = pairing->profiles[adding->side];
	uint32_t function = profile->locations[location].function;
	uint32_t image = pairing->image_of[adding->side][profile->functions[function].object];
	uint32_t name = pairing->name_of[adding->side][function];
	const struct op_change *above =
		parent == OP_NOT_FOUND ? NULL : &adding->changes->items[parent];

	/* Calls within such an image would show in only one profile. */
	if (pairing->images[image].is_whole && above && above->image == image &&
	    above->name == name)
		return parent;
	/* What a tree leaves out gives its place to the rows below it. */
	if (adding->changes->view >= OP_DIFF_TREE && !adding->is_listed[name])
		return parent;
	return add_item(adding, parent, image, name, op_function_is_listed(profile, function));
}

static uint32_t add_cut(const struct adding *adding, uint32_t parent)
{
	if (!op_is_cut(adding->pairing->profiles[adding->side], adding->trace))
		return parent;
	return add_item(adding, parent, OP_NOT_FOUND,
			op_strings_add(&adding->pairing->names, OP_CUT_NAME), true);
}

/* Returns the last item. */
static uint32_t add_path(const struct adding *adding, uint32_t item, bool from_leaf)
{
	struct op_call_path path;

	op_path_of(adding->pairing->profiles[adding->side], adding->trace, &path);
	if (!from_leaf)
		item = add_cut(adding, item);
	for (size_t i = 0; i < path.length; i++)
		item = add_function(adding, item,
				    path.locations[from_leaf ? i : path.length - 1 - i]);
	return from_leaf ? add_cut(adding, item) : item;
}

static void add_trace(const struct adding *adding)
{
	const struct op_profile *profile = adding->pairing->profiles[adding->side];
	const struct op_trace *trace = adding->trace;
	enum op_diff_view view = adding->changes->view;
	uint32_t leaf;

	switch (view) {
	case OP_DIFF_IMAGES:
		add_object(adding, profile->functions[op_trace_function(profile, trace, 0)].object);
		break;
	case OP_DIFF_PROGRAMS:
		add_object(adding, trace->application);
		break;
	case OP_DIFF_FUNCTIONS:
	case OP_DIFF_INCLUSIVE:
		for (size_t i = 0; i < (view == OP_DIFF_INCLUSIVE ? trace->nr_frames : 1); i++)
			add_function(adding, OP_NOT_FOUND, trace->frames[i]);
		break;
	case OP_DIFF_TREE:
	case OP_DIFF_CALLEES_TREE:
		add_path(adding, OP_NOT_FOUND, view == OP_DIFF_CALLEES_TREE);
		break;
	case OP_DIFF_STACKS:
		leaf = add_path(adding, add_object(adding, trace->application), false);
		op_aggregate_add(adding->sums, adding->sums->items[leaf].key, trace, true);
		add_link(adding, leaf);
		break;
	}
}

static int smallest_first(const void *changes, uint32_t a, uint32_t b)
{
	const struct op_change *items = ((const struct op_changes *)changes)->items;
	double first = fabs(op_growth(&items[a])), second = fabs(op_growth(&items[b]));

	return (first > second) - (first < second) ?: op_compare(b, a);
}

static void put_in_order(struct op_changes *changes)
{
	size_t count = changes->count, done = 0;
	/* Lists of children. The roots are those of the item after the last. */
	uint32_t *first = op_calloc(count + 1, sizeof(*first)),
		 *next = op_calloc(count, sizeof(*next));
	uint32_t *order = op_calloc(count, sizeof(*order));

	memset(first, 0xff, (count + 1) * sizeof(*first));
	for (size_t i = 0; i < count; i++)
		order[i] = i;
	op_sort_numbers(order, count, smallest_first, changes);
	for (size_t i = 0; i < count; i++) {
		uint32_t parent = changes->items[order[i]].parent;
		uint32_t *list = &first[parent == OP_NOT_FOUND ? count : parent];

		next[order[i]] = *list;
		*list = order[i];
	}
	for (uint32_t item = first[count]; item != OP_NOT_FOUND;) {
		order[done++] = item;
		if (first[item] != OP_NOT_FOUND) {
			item = first[item];
			continue;
		}
		while (next[item] == OP_NOT_FOUND && changes->items[item].parent != OP_NOT_FOUND)
			item = changes->items[item].parent;
		item = next[item];
	}
	changes->order = order;
	free(first);
	free(next);
}

static bool *find_listed_names(const struct op_pairing *pairing)
{
	bool *is_listed = op_calloc(pairing->names.count, sizeof(*is_listed));

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		for (size_t i = 0; i < pairing->profiles[side]->nr_functions; i++)
			is_listed[pairing->name_of[side][i]] |=
				op_function_is_listed(pairing->profiles[side], i);
	}
	return is_listed;
}

static void add_traces(struct op_changes *changes, struct op_comparison *comparison,
		       struct op_aggregate *sums)
{
	bool *is_listed = find_listed_names(&comparison->pairing);
	bool keeps_links = op_has_spread(comparison) && !sums->adds_squares;

	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		const struct op_profile *profile = comparison->pairing.profiles[side];
		size_t nr_links = 0;

		sums->columns = &comparison->columns[side];
		if (keeps_links)
			changes->starts[side] = op_calloc(profile->nr_traces + 1, sizeof(size_t));
		op_for_each_trace(trace, profile) {
			if (is_compared(comparison, side, trace))
				add_trace(&(struct adding){ changes, &comparison->pairing, sums,
							    is_listed, side, trace,
							    keeps_links ? &nr_links : NULL });
			if (keeps_links)
				changes->starts[side][trace - profile->traces + 1] = nr_links;
		}
	}
	free(is_listed);
}

static const uint64_t *sums_of(const struct op_aggregate *sums, size_t item, enum op_diff_view view)
{
	return view == OP_DIFF_STACKS ? op_self(sums, item) : op_inclusive(sums, item);
}

void op_find_changes(struct op_changes *changes, struct op_comparison *comparison,
		     enum op_diff_view view)
{
	struct op_aggregate sums = { 0 }, squares = { .adds_squares = true };

	*changes = (struct op_changes){ .view = view };
	/* Both meet their items in the same order. */
	add_traces(changes, comparison, &sums);
	add_traces(changes, comparison, &squares);
	for (size_t i = 0; i < changes->count; i++) {
		struct op_change *change = &changes->items[i];

		for (size_t column = 0; column < sums.columns->count; column++)
			add_cost(comparison, change, column, sums_of(&sums, i, view)[column],
				 sums_of(&squares, i, view)[column]);
	}
	measure_noise(comparison, changes, changes->items, changes->count);
	put_in_order(changes);
	op_aggregate_free(&sums);
	op_aggregate_free(&squares);
}

void op_changes_free(struct op_changes *changes)
{
	for (enum op_side side = OP_OLD; side < OP_NR_SIDES; side++) {
		free(changes->links[side]);
		free(changes->starts[side]);
	}
	free(changes->items);
	free(changes->order);
}

const char *op_verdict(const struct op_change *change)
{
	if (fabs(op_growth(change)) <= change->noise)
		return "unchanged";
	return op_growth(change) > 0 ? "grew" : "shrank";
}

const char *op_change_image(const struct op_comparison *comparison, const struct op_change *change)
{
	return change->image == OP_NOT_FOUND ? NULL :
					       comparison->pairing.images[change->image].name;
}

const char *op_change_function(const struct op_comparison *comparison,
			       const struct op_change *change)
{
	return change->name == OP_NOT_FOUND ? NULL : comparison->pairing.names.items[change->name];
}
