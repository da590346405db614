// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from the instructions themselves: follow them, without running them, to
 * a return, and see what became of sp and lr on the way. That is right in
 * prologues and epilogues, which tables often leave out, and needs no table.
 */
#include <limits.h>

#include "unwind/follow.h"
#include "unwind/path.h"
#include "unwind/waypoints.h"

#define MAX_STEPS 1024
#define MAX_PATHS 48
#define MAX_PROLOGUE_BYTES 256
#define VISITED_SIZE (2 * MAX_STEPS)

/* A place that may become a waypoint. */
struct op_passed {
	uint64_t address;
	/* A bit for each register that no longer held what it did at the starting point. */
	uint32_t changed;
	unsigned int nr_calls;
	const struct op_passed *previous;
};

struct search {
	const struct op_point *point;
	const struct op_isa *isa;
	struct op_rule *rule;
	enum op_finding finding;
	/* Of the path that gave the rule. Only a path with fewer calls can give a better. */
	unsigned int nr_calls;
	const struct op_passed *last_passed;
	/* If set, paths lead from this prologue to the point, and not from the point to a return. */
	uint64_t prologue;
	/* On the way from a prologue: the frame as it stood at the first call or computed jump. */
	struct op_rule settled;
	bool met_computed_jump;
	unsigned int nr_steps;
	size_t nr_paths;
	size_t nr_passed;
	/* A hash set of addresses, and the slots that each step filled. */
	uint32_t visited[VISITED_SIZE];
	uint16_t filled[MAX_STEPS];
	/* The first nr_paths are yet to be followed, and the last is being. They are large to move. */
	struct op_code_path *paths[MAX_PATHS + 1];
	struct op_code_path room[MAX_PATHS + 1];
	struct op_passed passed[MAX_STEPS];
};

static bool is_plausible(const struct op_isa *isa, struct op_place cfa, struct op_place target)
{
	if (cfa.where != OP_COMPUTED || cfa.base == isa->lr)
		return false;
	if (cfa.base == isa->sp && cfa.offset < 0)
		return false;
	if (target.where != OP_IN_MEMORY)
		return op_is_unchanged(target, isa->lr);
	if (target.base == isa->lr || (target.base == isa->sp && target.offset < 0))
		return false;
	return target.base != cfa.base || target.offset < cfa.offset;
}

static void arrive(struct search *search, const struct op_code_path *path, struct op_place target,
		   enum op_finding finding)
{
	const struct op_isa *isa = search->isa;
	struct op_place cfa = path->registers[isa->sp];

	if (search->prologue || !is_plausible(isa, cfa, target))
		return;
	if (finding == OP_FOUND_RULE ? path->nr_calls >= search->nr_calls :
				       finding <= search->finding)
		return;
	if (finding == OP_FOUND_RULE) {
		search->nr_calls = path->nr_calls;
		/* Another way to the same places may have moved sp, so this is no rule for them. */
		search->last_passed =
			path->has_restored_sp && cfa.base == isa->sp ? NULL : path->passed;
	}
	search->finding = finding;
	search->rule->cfa = cfa;
	search->rule->return_address = target;
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		search->rule->kept[i] = path->registers[isa->kept[i]];
}

static void reach_point(struct search *search, const struct op_code_path *path)
{
	const struct op_place *link = &search->rule->return_address;

	if (op_path_frame(search->isa, path, search->rule) &&
	    (link->where == OP_IN_MEMORY ||
	     (link->where == OP_COMPUTED && !search->point->in_call))) {
		search->finding = OP_FOUND_RULE;
		search->nr_calls = 0;
	}
}

/* True if @path stands in a function's body, with its frame made. */
static bool settle(struct search *search, const struct op_code_path *path)
{
	struct op_rule rule = { 0 };

	if (!search->prologue || !op_path_frame(search->isa, path, &rule) ||
	    rule.return_address.where != OP_IN_MEMORY || !rule.cfa.offset)
		return false;
	if (search->settled.cfa.where == OP_LOST)
		search->settled = rule;
	return true;
}

/* A jump through a register is a return, a tail call or a switch. */
static void jump(struct search *search, const struct op_code_path *path, uint8_t reg)
{
	const struct op_isa *isa = search->isa;
	struct op_place link = path->registers[isa->lr], sp = path->registers[isa->sp];
	bool link_popped = link.where == OP_IN_MEMORY && link.base == sp.base;

	search->met_computed_jump |= settle(search, path);
	if (reg == isa->lr || link_popped)
		arrive(search, path, link, OP_FOUND_RULE);
	else if (isa->stub_registers >> reg & 1 ||
		 (isa->makes_room_first && sp.base == isa->sp && sp.offset > 0))
		arrive(search, path, link, OP_FOUND_LIKELY);
}

static void postpone(struct search *search, const struct op_code_path *path)
{
	/* A branch to below the prologue is a tail call, whatever lies there. */
	if (search->nr_paths < MAX_PATHS && path->address >= search->prologue)
		*search->paths[search->nr_paths++] = *path;
}

/* What follows a call that never returns is data, or another function. */
static bool may_return(const struct search *search, const struct op_code_path *path)
{
	const struct op_isa *isa = search->isa;
	struct op_point after = *search->point;
	const struct op_symbol *symbol = op_binary_symbol(after.binary, path->address - 1);

	after.resume = path->address;
	after.compact = path->compact;
	if (symbol && after.resume - symbol->address >= symbol->size)
		return false;
	/* A waypoint is code, and far cheaper to look for. */
	return !isa->is_literal_pool ||
	       op_find_waypoint(after.text, after.resume | after.compact) ||
	       !isa->is_literal_pool(&after);
}

static void call(struct search *search, struct op_code_path *path)
{
	settle(search, path);
	path->registers[search->isa->lr] = OP_PLACE_LOST;
	path->nr_calls++;
	path->after_call = true;
	postpone(search, path);
	path->after_call = false;
}

static bool loads_pc(const struct search *search, const struct op_instruction *instruction)
{
	return search->isa->pc && instruction->action == OP_LOADS && instruction->nr_registers &&
	       instruction->registers[instruction->nr_registers - 1] == search->isa->pc;
}

static bool is_constant_value(struct op_place value)
{
	return value.where == OP_COMPUTED && !value.base;
}

/* A frame that is too large for an immediate is made, and undone, with a constant in a register. */
static struct op_place sum(const struct op_code_path *path,
			   const struct op_instruction *instruction)
{
	struct op_place left = path->registers[instruction->base], right;

	if (!instruction->step)
		return op_plus(left, instruction->offset);
	right = path->registers[instruction->registers[1]];
	if (is_constant_value(right))
		return op_plus(left, instruction->step * right.offset);
	return is_constant_value(left) && instruction->step > 0 ? op_plus(right, left.offset) :
								  OP_PLACE_LOST;
}

/* False if the path does not simply go on to the next instruction. */
static bool execute(struct search *search, struct op_code_path *path,
		    const struct op_instruction *instruction)
{
	switch (instruction->action) {
	case OP_DOES_NOTHING:
		return true;
	case OP_ADDS:
		path->has_restored_sp |= instruction->registers[0] == search->isa->sp &&
					 instruction->base != search->isa->sp;
		if (instruction->registers[0] != OP_NO_REGISTER)
			path->registers[instruction->registers[0]] = sum(path, instruction);
		return true;
	case OP_LOADS:
	case OP_STORES:
		if (!op_path_transfer(search->isa, path, instruction))
			return false;
		if (!loads_pc(search, instruction))
			return true;
		if (instruction->base == search->isa->sp || instruction->nr_registers > 1)
			arrive(search, path, path->registers[search->isa->pc], OP_FOUND_RULE);
		else
			search->met_computed_jump |= settle(search, path);
		break;
	case OP_CALLS:
		call(search, path);
		break;
	case OP_BRANCHES:
		path->address = instruction->target & ~1ULL;
		path->compact = instruction->target & 1;
		path->governed = 0;
		postpone(search, path);
		break;
	case OP_JUMPS:
		jump(search, path, instruction->base);
		break;
	case OP_TAIL_CALLS:
		arrive(search, path, path->registers[search->isa->lr], OP_FOUND_RULE);
		break;
	case OP_STOPS:
		break;
	}
	return false;
}

static __attribute__((noinline)) bool
execute_delay_slot(struct search *search, struct op_code_path *path, unsigned int offset)
{
	struct op_instruction slot;

	return op_decode(search->point, path->address + offset, path->compact, &slot) &&
	       slot.action <= OP_STORES && execute(search, path, &slot);
}

static bool first_visit(struct search *search, uint64_t address)
{
	uint32_t mark = address | 1, at = (mark * 0x9e3779b1 >> 16) % VISITED_SIZE;

	if (search->nr_steps == MAX_STEPS)
		return false;
	for (; search->visited[at]; at = (at + 1) % VISITED_SIZE) {
		if (search->visited[at] == mark)
			return false;
	}
	search->visited[at] = mark;
	search->filled[search->nr_steps++] = at;
	return true;
}

static void arrive_by(struct search *search, struct op_code_path *path,
		      const struct op_waypoint *waypoint)
{
	const struct op_isa *isa = search->isa;
	struct op_place target = op_path_carry_back(path, waypoint->return_address),
			kept[OP_NR_KEPT];

	for (size_t i = 0; i < OP_NR_KEPT; i++)
		kept[i] = op_path_carry_back(path, waypoint->kept[i]);
	path->registers[isa->sp] = op_path_carry_back(path, waypoint->cfa);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		path->registers[isa->kept[i]] = kept[i];
	path->nr_calls += waypoint->nr_calls;
	path->has_restored_sp |= waypoint->cfa.base != isa->sp;
	arrive(search, path, target, OP_FOUND_RULE);
}

static uint32_t bit_if_changed(const struct op_code_path *path, uint8_t reg)
{
	return (uint32_t)!op_is_unchanged(path->registers[reg], reg) << reg;
}

/* At the start of a straight run of instructions. True if the rest of the way is known. */
static bool meets_waypoint(struct search *search, struct op_code_path *path)
{
	const struct op_isa *isa = search->isa;
	uint64_t address = path->address | path->compact;
	const struct op_waypoint *waypoint;

	if (search->prologue || path->governed)
		return false;
	waypoint = op_find_waypoint(search->point->text, address);
	if (waypoint) {
		arrive_by(search, path, waypoint);
		return true;
	}
	path->has_left_frame |= !!bit_if_changed(path, isa->sp);
	if (path->has_left_frame || search->nr_passed == MAX_STEPS)
		return false;
	search->passed[search->nr_passed] =
		(struct op_passed){ address,
				    bit_if_changed(path, isa->lr) |
					    bit_if_changed(path, isa->kept[0]) |
					    bit_if_changed(path, isa->kept[1]),
				    path->nr_calls, path->passed };
	path->passed = &search->passed[search->nr_passed++];
	return false;
}

static uint32_t bit_of_base(struct op_place place)
{
	return place.where == OP_LOST ? 0 : 1U << place.base;
}

static void leave_waypoint(const struct search *search, const struct op_passed *at, uint32_t needed)
{
	if (!(at->changed & needed))
		op_add_waypoint(search->point->text, at->address, search->nr_calls - at->nr_calls,
				search->rule);
}

/*
 * The rule holds wherever the path that found it had yet to change the registers that it names.
 * So it does on any other path, up to a call, which may never return.
 */
static void leave_waypoints(const struct search *search)
{
	const struct op_rule *rule = search->rule;
	uint32_t needed = bit_of_base(rule->cfa) | bit_of_base(rule->return_address) |
			  bit_of_base(rule->kept[0]) | bit_of_base(rule->kept[1]);

	for (const struct op_passed *at = search->passed; at < search->passed + search->nr_passed;
	     at++) {
		if (at->nr_calls == search->point->in_call)
			leave_waypoint(search, at, needed);
	}
	for (const struct op_passed *at = search->last_passed;
	     at && at->nr_calls > search->point->in_call; at = at->previous)
		leave_waypoint(search, at, needed);
}

/*
 * A run of conditional instructions is taken as a whole. If it ends by going
 * elsewhere, the path that skips the run is followed too.
 */
static void follow(struct search *search, struct op_code_path *path)
{
	struct op_instruction instruction;
	struct op_code_path skipping;
	bool in_run = false;

	if (meets_waypoint(search, path))
		return;
	while (path->nr_calls < search->nr_calls && first_visit(search, path->address) &&
	       op_decode(search->point, path->address, path->compact, &instruction)) {
		uint64_t next = path->address + instruction.size;
		uint8_t governed = path->governed ? path->governed - 1 : instruction.governs;
		bool conditional = instruction.conditional || path->governed;
		bool arrives =
			search->prologue &&
			(search->point->in_call ? next : path->address) == search->point->resume;

		if (instruction.annuls && !arrives) {
			path->address = next;
			postpone(search, path);
			path->address = next - instruction.size;
			conditional = instruction.conditional = false;
		}
		/* A call that is under way has run its delay slot. An interrupted branch has not. */
		if (instruction.delay_slot && (!arrives || search->point->in_call) &&
		    !execute_delay_slot(search, path, instruction.delay_slot))
			return;
		if (arrives) {
			reach_point(search, path);
			return;
		}
		/* The usual run is this one instruction, which needs no copy to go back to. */
		if (instruction.action == OP_BRANCHES && instruction.conditional && !in_run &&
		    !path->governed) {
			bool compact = path->compact;

			execute(search, path, &instruction);
			path->address = next;
			path->compact = compact;
			if (meets_waypoint(search, path))
				return;
			continue;
		}
		if (conditional && !in_run)
			skipping = *path;
		in_run = conditional;
		path->address = next;
		path->governed = governed;
		if (execute(search, path, &instruction))
			continue;
		if (!in_run)
			return;
		*path = skipping;
		path->address = next;
		path->governed = governed;
		in_run = false;
	}
}

/* On the way to a return, any call may be one that never returns: the fewer, the better. */
static uint64_t distance(const struct search *search, const struct op_code_path *path)
{
	return search->prologue ? search->point->resume - path->address : path->nr_calls;
}

static struct op_code_path *take_best_path(struct search *search)
{
	size_t best = --search->nr_paths;
	uint64_t least = distance(search, search->paths[best]);
	struct op_code_path *path;

	for (size_t i = best; i--;) {
		if (distance(search, search->paths[i]) < least) {
			best = i;
			least = distance(search, search->paths[i]);
		}
	}
	path = search->paths[best];
	search->paths[best] = search->paths[search->nr_paths];
	search->paths[search->nr_paths] = search->paths[MAX_PATHS];
	search->paths[MAX_PATHS] = path;
	return path;
}

static bool pushes_pc(const struct op_point *point, uint64_t address)
{
	struct op_instruction push;

	return point->isa->pc && op_decode(point, address, point->compact, &push) &&
	       push.action == OP_STORES && push.base == point->isa->sp &&
	       op_transfers_pc(point->isa, &push);
}

static enum op_finding search_from(const struct op_point *point, uint64_t prologue,
				   struct op_rule *rule)
{
	const struct op_isa *isa = point->isa;
	struct op_code_path path = { .address = prologue ?: point->resume,
				     .compact = point->compact };
	/* Too large to clear each time, or to put on a stack that may itself be copied. */
	static struct search search;

	for (size_t i = 0; !search.point && i <= MAX_PATHS; i++)
		search.paths[i] = &search.room[i];
	while (search.nr_steps)
		search.visited[search.filled[--search.nr_steps]] = 0;
	search.nr_paths = 0;
	search.nr_passed = 0;
	search.nr_calls = UINT_MAX;
	search.last_passed = NULL;
	search.finding = OP_FOUND_NOTHING;
	search.point = point;
	search.isa = isa;
	search.rule = rule;
	search.prologue = prologue;
	search.settled.cfa.where = OP_LOST;
	search.met_computed_jump = false;

	if (isa->has_zero_register)
		path.registers[0] = op_unchanged(0);
	path.registers[isa->sp] = op_unchanged(isa->sp);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		path.registers[isa->kept[i]] = op_unchanged(isa->kept[i]);
	if (point->in_call && !prologue) {
		call(&search, &path);
	} else {
		path.registers[isa->lr] = op_unchanged(isa->lr);
		if (pushes_pc(point, path.address))
			path.registers[isa->sp_copy] = op_unchanged(isa->sp);
		postpone(&search, &path);
	}

	while (search.nr_paths && search.nr_steps < MAX_STEPS) {
		struct op_code_path *next = take_best_path(&search);

		if (next->nr_calls >= search.nr_calls)
			break;
		if (next->after_call && !may_return(&search, next))
			continue;
		next->after_call = false;
		follow(&search, next);
	}
	if (search.last_passed)
		leave_waypoints(&search);
	/* Code that only a jump table leads to, or that is too far to follow, has the body's frame. */
	if (!search.finding && search.settled.cfa.where != OP_LOST &&
	    (search.met_computed_jump || search.nr_steps == MAX_STEPS)) {
		point->text->settled = (struct op_settled_frame){ prologue, search.settled };
		*rule = search.settled;
		return OP_FOUND_RULE;
	}
	return search.finding;
}

enum op_finding op_rule_from_code(const struct op_point *point, struct op_rule *rule)
{
	return search_from(point, 0, rule);
}

enum op_finding op_rule_from_start(const struct op_point *point, uint64_t prologue,
				   struct op_rule *rule)
{
	if (point->text->settled.start != prologue || point->resume - prologue < MAX_PROLOGUE_BYTES)
		return search_from(point, prologue, rule);
	*rule = point->text->settled.rule;
	return OP_FOUND_RULE;
}
