// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from the instructions themselves: follow them, without running them, to
 * a return, and see what became of sp and lr on the way. That is right in
 * prologues and epilogues, which Arm's tables often leave out, and needs no table.
 */
#include <stdlib.h>
#include <string.h>

#include "unwind/arch/arm-common/instruction.h"

#define MAX_STEPS 1024
#define MAX_PATHS 48
#define MAX_SLOTS 10
#define MAX_LEAD_IN 8
#define MAX_PROLOGUE_BYTES 256
#define VISITED_SIZE (2 * MAX_STEPS)
#define MAX_FRAME_SIZE (1 << 28)
#define ARM64_IP0 16
#define ARM64_IP1 17

/* Every value is given in terms of the registers at the starting point. */
struct path {
	uint64_t address;
	bool thumb;
	/* Instructions left in a Thumb IT block. */
	uint8_t governed;
	uint8_t nr_slots;
	unsigned int nr_calls;
	bool after_call;
	struct op_place registers[OP_NO_REGISTER + 1];
	/* What the path itself stored of the registers that matter. */
	struct op_place slots[MAX_SLOTS];
	struct op_place slot_values[MAX_SLOTS];
};

struct search {
	const struct op_point *point;
	const struct op_machine *machine;
	struct op_rule *rule;
	enum op_finding finding;
	/* If set, paths lead from this prologue to the point, and not from the point to a return. */
	uint64_t prologue;
	/* On the way from a prologue: the frame as it stood at the first call or computed jump. */
	struct op_rule settled;
	bool met_computed_jump;
	unsigned int nr_steps;
	size_t nr_paths;
	/* A hash set of addresses, and the slots that each step filled. */
	uint32_t visited[VISITED_SIZE];
	uint16_t filled[MAX_STEPS];
	struct path paths[MAX_PATHS];
};

static const struct op_place lost = { .where = OP_LOST };

static struct op_place plus(struct op_place value, int32_t amount)
{
	int64_t offset = (int64_t)value.offset + amount;

	if (!amount)
		return value;
	if (value.where != OP_COMPUTED || llabs(offset) > MAX_FRAME_SIZE)
		return lost;
	value.offset = offset;
	return value;
}

static size_t find_slot(const struct path *path, struct op_place address)
{
	size_t i = 0;

	while (i < path->nr_slots && !op_same_place(path->slots[i], address))
		i++;
	return i;
}

static struct op_place load(const struct path *path, struct op_place address)
{
	size_t slot = find_slot(path, address);

	if (address.where != OP_COMPUTED)
		return lost;
	if (slot < path->nr_slots)
		return path->slot_values[slot];
	address.where = OP_IN_MEMORY;
	return address;
}

static bool store(const struct op_machine *machine, struct path *path, struct op_place address,
		  uint8_t reg)
{
	size_t slot = find_slot(path, address);

	if (address.where != OP_COMPUTED || address.base != machine->sp)
		return true;
	if (reg != machine->lr && reg != machine->kept[0] && reg != machine->kept[1])
		return true;
	if (slot == MAX_SLOTS)
		return false;
	path->nr_slots += slot == path->nr_slots;
	path->slots[slot] = address;
	path->slot_values[slot] = path->registers[reg];
	return true;
}

/* Where the registers are moved; false if that cannot be followed. */
static bool transfer(const struct op_machine *machine, struct path *path,
		     const struct op_instruction *instruction)
{
	struct op_place base = path->registers[instruction->base];

	if (instruction->step)
		path->registers[instruction->base] = plus(base, instruction->step);
	for (int i = 0; i < instruction->nr_registers; i++) {
		struct op_place address = plus(base, instruction->offset + i * machine->word);
		uint8_t reg = instruction->registers[i];

		if (instruction->action == OP_STORES) {
			if (!store(machine, path, address, reg))
				return false;
		} else if (reg == machine->sp && i + 2 == instruction->nr_registers) {
			/* An APCS frame ends with sp, lr and pc. */
			path->registers[reg] = plus(address, 3 * machine->word);
		} else if (reg != OP_NO_REGISTER) {
			path->registers[reg] = load(path, address);
		}
	}
	return true;
}

static bool is_plausible(const struct op_machine *machine, struct op_place cfa,
			 struct op_place target)
{
	if (cfa.where != OP_COMPUTED || cfa.base == machine->lr)
		return false;
	if (cfa.base == machine->sp && cfa.offset < 0)
		return false;
	if (target.where != OP_IN_MEMORY)
		return op_is_unchanged(target, machine->lr);
	if (target.base == machine->lr || (target.base == machine->sp && target.offset < 0))
		return false;
	return target.base != cfa.base || target.offset < cfa.offset;
}

static void arrive(struct search *search, const struct path *path, struct op_place target,
		   enum op_finding finding)
{
	const struct op_machine *machine = search->machine;
	struct op_place cfa = path->registers[machine->sp];

	if (search->prologue || finding <= search->finding || !is_plausible(machine, cfa, target))
		return;
	search->finding = finding;
	search->rule->cfa = cfa;
	search->rule->return_address = target;
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		search->rule->kept[i] = path->registers[machine->kept[i]];
}

/* Where the path saved the value that @reg came in with, counted from the entry's sp. */
static struct op_place find_saved(const struct path *path, uint8_t reg)
{
	for (size_t i = 0; i < path->nr_slots; i++) {
		if (op_is_unchanged(path->slot_values[i], reg))
			return (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA,
						  path->slots[i].offset };
	}
	return op_is_unchanged(path->registers[reg], reg) ? op_unchanged(reg) : lost;
}

/* A frame pointer is needed, and can be believed, once sp has moved by an unknown amount. */
static bool describe_frame(const struct op_machine *machine, const struct path *path,
			   struct op_rule *rule)
{
	uint8_t base = path->registers[machine->sp].where == OP_COMPUTED ?
			       machine->sp :
			       machine->kept[path->thumb];
	struct op_place value = path->registers[base];

	rule->cfa = (struct op_place){ OP_COMPUTED, base, -value.offset };
	rule->return_address = find_saved(path, machine->lr);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		rule->kept[i] = find_saved(path, machine->kept[i]);
	return value.where == OP_COMPUTED && value.base == machine->sp && value.offset <= 0;
}

static void reach_point(struct search *search, const struct path *path)
{
	const struct op_place *link = &search->rule->return_address;

	if (describe_frame(search->machine, path, search->rule) &&
	    (link->where == OP_IN_MEMORY ||
	     (link->where == OP_COMPUTED && !search->point->in_call)))
		search->finding = OP_FOUND_RULE;
}

/* True if @path stands in a function's body, with its frame made. */
static bool settle(struct search *search, const struct path *path)
{
	struct op_rule rule = { 0 };

	if (!search->prologue || !describe_frame(search->machine, path, &rule) ||
	    rule.return_address.where != OP_IN_MEMORY || !rule.cfa.offset)
		return false;
	if (search->settled.cfa.where == OP_LOST)
		search->settled = rule;
	return true;
}

/* A jump through a register is a return, a tail call or a switch. */
static void jump(struct search *search, const struct path *path, uint8_t reg)
{
	const struct op_machine *machine = search->machine;
	struct op_place link = path->registers[machine->lr], sp = path->registers[machine->sp];
	bool for_veneers = machine->abi == OP_ABI_ARM ? reg == OP_ARM_IP :
							reg == ARM64_IP0 || reg == ARM64_IP1;
	bool link_popped = link.where == OP_IN_MEMORY && link.base == sp.base;

	search->met_computed_jump |= settle(search, path);
	if (reg == machine->lr || link_popped)
		arrive(search, path, link, OP_FOUND_RULE);
	else if (for_veneers)
		arrive(search, path, link, OP_FOUND_LIKELY);
}

static void postpone(struct search *search, const struct path *path)
{
	/* A branch to below the prologue is a tail call, whatever lies there. */
	if (search->nr_paths < MAX_PATHS && path->address >= search->prologue)
		search->paths[search->nr_paths++] = *path;
}

/* What follows a call that never returns is data, or another function. */
static bool may_return(const struct search *search, const struct path *path)
{
	const struct op_machine_ops *ops = search->machine->ops;
	struct op_point after = *search->point;
	const struct op_symbol *symbol = op_binary_symbol(after.binary, path->address - 1);

	after.resume = path->address;
	after.thumb = path->thumb;
	return (!symbol || after.resume - symbol->address < symbol->size) &&
	       !(ops->is_literal_pool && ops->is_literal_pool(&after));
}

static void call(struct search *search, struct path *path)
{
	settle(search, path);
	path->registers[search->machine->lr] = lost;
	path->nr_calls++;
	path->after_call = true;
	postpone(search, path);
	path->after_call = false;
}

static bool loads_pc(const struct search *search, const struct op_instruction *instruction)
{
	return search->machine->abi == OP_ABI_ARM && instruction->action == OP_LOADS &&
	       instruction->nr_registers &&
	       instruction->registers[instruction->nr_registers - 1] == OP_ARM_PC;
}

/* False if the path does not simply go on to the next instruction. */
static bool execute(struct search *search, struct path *path,
		    const struct op_instruction *instruction)
{
	switch (instruction->action) {
	case OP_DOES_NOTHING:
		return true;
	case OP_ADDS:
		if (instruction->registers[0] != OP_NO_REGISTER)
			path->registers[instruction->registers[0]] =
				plus(path->registers[instruction->base], instruction->offset);
		return true;
	case OP_LOADS:
	case OP_STORES:
		if (!transfer(search->machine, path, instruction))
			return false;
		if (!loads_pc(search, instruction))
			return true;
		if (instruction->base == OP_ARM_SP || instruction->nr_registers > 1)
			arrive(search, path, path->registers[OP_ARM_PC], OP_FOUND_RULE);
		else
			search->met_computed_jump |= settle(search, path);
		break;
	case OP_CALLS:
		call(search, path);
		break;
	case OP_BRANCHES:
		path->address = instruction->target & ~1ULL;
		path->thumb = instruction->target & 1;
		path->governed = 0;
		postpone(search, path);
		break;
	case OP_JUMPS:
		jump(search, path, instruction->base);
		break;
	case OP_TAIL_CALLS:
		arrive(search, path, path->registers[search->machine->lr], OP_FOUND_RULE);
		break;
	case OP_STOPS:
		break;
	}
	return false;
}

static bool first_visit(struct search *search, uint64_t address)
{
	uint32_t mark = address | 1, at = op_hash_word(0, mark) % VISITED_SIZE;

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

/*
 * A run of conditional instructions is taken as a whole. If it ends by going
 * elsewhere, the path that skips the run is followed too.
 */
static void follow(struct search *search, struct path *path)
{
	struct op_instruction instruction;
	struct path skipping;
	bool in_run = false;

	while (search->finding != OP_FOUND_RULE && first_visit(search, path->address) &&
	       op_decode(search->point, path->address, path->thumb, &instruction)) {
		uint64_t next = path->address + instruction.size;
		uint8_t governed = path->governed ? path->governed - 1 : instruction.governs;
		bool conditional = instruction.conditional || path->governed;

		if (search->prologue &&
		    (search->point->in_call ? next : path->address) == search->point->resume) {
			reach_point(search, path);
			return;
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
static uint64_t distance(const struct search *search, const struct path *path)
{
	return search->prologue ? search->point->resume - path->address : path->nr_calls;
}

static struct path take_best_path(struct search *search)
{
	size_t best = search->nr_paths - 1;
	struct path path;

	for (size_t i = best; i--;) {
		if (distance(search, &search->paths[i]) < distance(search, &search->paths[best]))
			best = i;
	}
	path = search->paths[best];
	search->paths[best] = search->paths[--search->nr_paths];
	return path;
}

/* It follows "mov ip, sp". */
static bool is_apcs_push(const struct op_point *point, uint64_t address)
{
	struct op_instruction push;

	return point->machine->abi == OP_ABI_ARM &&
	       op_decode(point, address, point->thumb, &push) && push.action == OP_STORES &&
	       push.base == OP_ARM_SP && op_position_of(&push, OP_ARM_PC) >= 0;
}

static enum op_finding search_from(const struct op_point *point, uint64_t prologue,
				   struct op_rule *rule)
{
	const struct op_machine *machine = point->machine;
	struct path path = { .address = prologue ?: point->resume, .thumb = point->thumb };
	/* Too large to clear each time, or to put on a stack that may itself be copied. */
	static struct search search;

	while (search.nr_steps)
		search.visited[search.filled[--search.nr_steps]] = 0;
	search.nr_paths = 0;
	search.finding = OP_FOUND_NOTHING;
	search.point = point;
	search.machine = machine;
	search.rule = rule;
	search.prologue = prologue;
	search.settled.cfa.where = OP_LOST;
	search.met_computed_jump = false;

	path.registers[machine->sp] = op_unchanged(machine->sp);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		path.registers[machine->kept[i]] = op_unchanged(machine->kept[i]);
	if (point->in_call && !prologue) {
		call(&search, &path);
	} else {
		path.registers[machine->lr] = op_unchanged(machine->lr);
		if (is_apcs_push(point, path.address))
			path.registers[OP_ARM_IP] = op_unchanged(machine->sp);
		postpone(&search, &path);
	}

	while (search.nr_paths && search.finding != OP_FOUND_RULE) {
		path = take_best_path(&search);
		if (path.after_call && !may_return(&search, &path))
			continue;
		path.after_call = false;
		follow(&search, &path);
	}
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

/* A prologue may make room, or push other registers, shortly before it saves lr. */
static uint64_t start_of_prologue(const struct op_point *point, uint64_t link_store)
{
	unsigned int step = point->thumb ? 2 : 4;
	struct op_instruction earlier;
	uint64_t start = link_store;

	for (uint64_t at = link_store - step; start - at <= 4 * MAX_LEAD_IN; at -= step) {
		if (!op_decode(point, at, point->thumb, &earlier) || earlier.action > OP_STORES ||
		    op_stack_step(&earlier, point->machine->sp) > 0)
			break;
		if (op_stack_step(&earlier, point->machine->sp) < 0)
			start = at;
	}
	return start;
}

static enum op_finding search_from_prologue(const struct op_point *point, uint64_t prologue,
					    struct op_rule *rule)
{
	if (point->text->settled.start != prologue || point->resume - prologue < MAX_PROLOGUE_BYTES)
		return search_from(point, prologue, rule);
	*rule = point->text->settled.rule;
	return OP_FOUND_RULE;
}

/* A constant can look like a push. */
static bool is_constant(const struct op_point *point, uint64_t address)
{
	struct op_point word = *point;

	word.resume = address & ~3ULL;
	return point->machine->ops->is_literal_pool && point->machine->ops->is_literal_pool(&word);
}

enum op_finding op_rule_from_prologue(const struct op_point *point, struct op_rule *rule)
{
	const struct op_symbol *symbol = op_binary_symbol(point->binary, op_point_address(point));
	bool pushes = point->machine->abi == OP_ABI_ARM;
	struct op_instruction store;
	uint64_t at = point->resume;

	/* The part of a function that gcc moves away is entered with the frame already made. */
	if (symbol)
		return strstr(symbol->name, ".cold") ?
			       OP_FOUND_NOTHING :
			       search_from_prologue(point, symbol->address, rule);
	do
		at = op_previous_link_store(point, at, &store);
	while (at && pushes && (!store.step || is_constant(point, at)));
	/* The rule counts from the entry's sp, so the first change to that must be found. */
	if (at && (store.step || start_of_prologue(point, at) != at))
		return search_from_prologue(point, start_of_prologue(point, at), rule);
	return OP_FOUND_NOTHING;
}
