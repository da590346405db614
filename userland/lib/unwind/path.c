// SPDX-License-Identifier: GPL-2.0
#include "unwind/path.h"

static size_t find_slot(const struct op_code_path *path, struct op_place address)
{
	size_t i = 0;

	while (i < path->nr_slots && !op_same_place(path->slots[i], address))
		i++;
	return i;
}

static struct op_place load(const struct op_code_path *path, struct op_place address)
{
	size_t slot = find_slot(path, address);

	if (address.where != OP_COMPUTED)
		return OP_PLACE_LOST;
	if (slot < path->nr_slots)
		return path->slot_values[slot];
	address.where = OP_IN_MEMORY;
	return address;
}

static bool store(const struct op_isa *isa, struct op_code_path *path, struct op_place address,
		  uint8_t reg)
{
	size_t slot = find_slot(path, address);

	if (address.where != OP_COMPUTED || address.base != isa->sp)
		return true;
	if (reg != isa->lr && reg != isa->kept[0] && reg != isa->kept[1])
		return true;
	if (slot == OP_PATH_SLOTS)
		return false;
	path->nr_slots += slot == path->nr_slots;
	path->slots[slot] = address;
	path->slot_values[slot] = path->registers[reg];
	return true;
}

bool op_path_transfer(const struct op_isa *isa, struct op_code_path *path,
		      const struct op_instruction *instruction)
{
	struct op_place base = path->registers[instruction->base];

	if (instruction->step)
		path->registers[instruction->base] = op_plus(base, instruction->step);
	for (int i = 0; i < instruction->nr_registers; i++) {
		struct op_place address = op_plus(base, instruction->offset + i * isa->word);
		uint8_t reg = instruction->registers[i];

		path->has_restored_sp |= reg == isa->sp && instruction->action == OP_LOADS;
		if (instruction->action == OP_STORES) {
			if (!store(isa, path, address, reg))
				return false;
		} else if (reg == isa->sp && i + 2 == instruction->nr_registers) {
			/* A frame that is popped into sp, lr and pc ends three words on. */
			path->registers[reg] = op_plus(address, 3 * isa->word);
		} else if (reg != OP_NO_REGISTER) {
			path->registers[reg] = load(path, address);
		}
	}
	return true;
}

/* Where the path saved the value that @reg came in with, counted from the entry's sp. */
static struct op_place find_saved(const struct op_code_path *path, uint8_t reg)
{
	for (size_t i = 0; i < path->nr_slots; i++) {
		if (op_is_unchanged(path->slot_values[i], reg))
			return (struct op_place){ OP_IN_MEMORY, OP_BASE_CFA,
						  path->slots[i].offset };
	}
	return op_is_unchanged(path->registers[reg], reg) ? op_unchanged(reg) : OP_PLACE_LOST;
}

bool op_path_frame(const struct op_isa *isa, const struct op_code_path *path, struct op_rule *rule)
{
	uint8_t base =
		path->registers[isa->sp].where == OP_COMPUTED ? isa->sp : isa->kept[path->compact];
	struct op_place value = path->registers[base];

	rule->cfa = (struct op_place){ OP_COMPUTED, base, -value.offset };
	rule->return_address = find_saved(path, isa->lr);
	for (size_t i = 0; i < OP_NR_KEPT; i++)
		rule->kept[i] = find_saved(path, isa->kept[i]);
	return value.where == OP_COMPUTED && value.base == isa->sp && value.offset <= 0;
}

struct op_place op_path_carry_back(const struct op_code_path *path, struct op_place place)
{
	struct op_place value = op_plus(path->registers[place.base], place.offset);

	if (place.where == OP_LOST)
		return OP_PLACE_LOST;
	return place.where == OP_COMPUTED ? value : load(path, value);
}
