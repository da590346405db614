// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from the instructions themselves: follow them, without running them, to
 * a return, and see what became of sp and lr on the way. That is right in
 * prologues and epilogues, which Arm's tables often leave out, and needs no table.
 */
#include <stdlib.h>
#include <string.h>

#include "unwind/instruction.h"

#define MAX_STEPS 1024
#define MAX_PATHS 48
#define MAX_SLOTS 10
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
	unsigned int nr_steps;
	size_t nr_paths;
	uint32_t visited[VISITED_SIZE];
	struct path paths[MAX_PATHS];
};

static const struct op_place lost = { OP_LOST };

bool op_decode(const struct op_point *point, uint64_t address, bool thumb,
	       struct op_instruction *instruction)
{
	size_t available;
	const uint8_t *bytes = op_binary_bytes(point->binary, address, &available);

	*instruction = (struct op_instruction){ .size = 4 };
	if (!bytes)
		return false;
	if (thumb)
		return op_decode_t32(bytes, available, address, instruction);
	if (available < 4)
		return false;
	if (point->machine->abi == OP_ABI_ARM64)
		op_decode_a64(op_word_at(bytes), address, instruction);
	else
		op_decode_a32(op_word_at(bytes), address, instruction);
	return true;
}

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

	if (finding <= search->finding || !is_plausible(machine, cfa, target))
		return;
	search->finding = finding;
	search->rule->cfa = cfa;
	search->rule->return_address = target;
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		search->rule->kept[i] = path->registers[machine->kept[i]];
}

/* A jump through a register is a return, a tail call or a switch. */
static void jump(struct search *search, const struct path *path, uint8_t reg)
{
	const struct op_machine *machine = search->machine;
	struct op_place link = path->registers[machine->lr], sp = path->registers[machine->sp];
	bool for_veneers = machine->abi == OP_ABI_ARM ? reg == OP_ARM_IP :
							reg == ARM64_IP0 || reg == ARM64_IP1;
	bool link_popped = link.where == OP_IN_MEMORY && link.base == sp.base;

	if (reg == machine->lr || link_popped)
		arrive(search, path, link, OP_FOUND_RULE);
	else if (for_veneers)
		arrive(search, path, link, OP_FOUND_LIKELY);
}

static void postpone(struct search *search, const struct path *path)
{
	if (search->nr_paths < MAX_PATHS)
		search->paths[search->nr_paths++] = *path;
}

/* What follows a call that never returns is data, or another function. */
static bool may_return(const struct search *search, const struct path *path)
{
	struct op_point after = { search->point->binary, search->machine, path->address,
				  .in_call = true, .thumb = path->thumb };
	const struct op_symbol *symbol = op_binary_symbol(after.binary, op_point_address(&after));

	return (!symbol || after.resume - symbol->address < symbol->size) &&
	       !op_is_literal_pool(&after);
}

static void call(struct search *search, struct path *path)
{
	path->registers[search->machine->lr] = lost;
	path->nr_calls++;
	if (may_return(search, path))
		postpone(search, path);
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
	search->nr_steps++;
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

/* Any call may be one that never returns, so paths with fewer of them go first. */
static struct path take_best_path(struct search *search)
{
	size_t best = search->nr_paths - 1;
	struct path path;

	for (size_t i = best; i--;) {
		if (search->paths[i].nr_calls < search->paths[best].nr_calls)
			best = i;
	}
	path = search->paths[best];
	search->paths[best] = search->paths[--search->nr_paths];
	return path;
}

enum op_finding op_rule_from_code(const struct op_point *point, struct op_rule *rule)
{
	const struct op_machine *machine = point->machine;
	struct path path = { .address = point->resume, .thumb = point->thumb };
	struct search search;

	/* The paths are most of it, and need no clearing. */
	memset(&search, 0, offsetof(struct search, paths));
	search.point = point;
	search.machine = machine;
	search.rule = rule;

	path.registers[machine->sp] = op_unchanged(machine->sp);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		path.registers[machine->kept[i]] = op_unchanged(machine->kept[i]);
	if (point->in_call) {
		call(&search, &path);
	} else {
		path.registers[machine->lr] = op_unchanged(machine->lr);
		postpone(&search, &path);
	}

	while (search.nr_paths && search.finding != OP_FOUND_RULE) {
		path = take_best_path(&search);
		follow(&search, &path);
	}
	return search.finding;
}
