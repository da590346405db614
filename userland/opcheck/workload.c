// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <stdlib.h>
#include <time.h>

#include "session/session.h"
#include "workload.h"

/* A round is ten of these, on average. */
#define UNIT_NS 1000000
#define ROUNDS_A_NAP 10
#define NAP_NS 25000000

/* The linker gives the bounds of a section, which stripping does not take away. */
#define IN_SECTION(name)                                     \
	extern const char __start_##name[], __stop_##name[]; \
	static __attribute__((noinline, used, section(#name)))
#define BOUNDS(name)                          \
	{                                     \
		__start_##name, __stop_##name \
	}
/* Neither a loop around this nor a call before it can be optimised away. */
#define KEEP() __asm__ volatile("" : : : "memory")

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * OP_NS_A_SECOND + now.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(unsigned long turns)
{
	for (; turns; turns--)
		KEEP();
}

IN_SECTION(check_sixty) void sixty(unsigned long turns)
{
	spin(6 * turns);
}

IN_SECTION(check_thirty) void thirty(unsigned long turns)
{
	spin(3 * turns);
}

IN_SECTION(check_ten) void ten(unsigned long turns)
{
	spin(turns);
}

IN_SECTION(check_inner) void inner(enum function leaf, unsigned long turns)
{
	if (leaf == SIXTY)
		sixty(turns);
	else if (leaf == THIRTY)
		thirty(turns);
	else
		ten(turns);
	KEEP();
}

IN_SECTION(check_middle) void middle(enum function leaf, unsigned long turns, struct truth *truth)
{
	uint64_t began = read_clock(CLOCK_THREAD_CPUTIME_ID);

	inner(leaf, turns);
	truth->leaf_cpu_ns[leaf] += read_clock(CLOCK_THREAD_CPUTIME_ID) - began;
}

IN_SECTION(check_outer) void outer(unsigned long turns, struct truth *truth)
{
	uint64_t began = read_clock(CLOCK_MONOTONIC);

	for (enum function leaf = 0; leaf < NR_LEAVES; leaf++)
		middle(leaf, turns, truth);
	truth->working_ns += read_clock(CLOCK_MONOTONIC) - began;
	truth->turns += turns;
}

static unsigned long turns_in_a_unit(void)
{
	for (unsigned long turns = 1024;; turns *= 2) {
		uint64_t began = read_clock(CLOCK_THREAD_CPUTIME_ID), took;

		spin(turns);
		took = read_clock(CLOCK_THREAD_CPUTIME_ID) - began;
		if (took >= UNIT_NS)
			return (uint64_t)turns * UNIT_NS / took + 2;
	}
}

void run_workload(uint64_t length_ns, struct truth *truth)
{
	uint64_t end = read_clock(CLOCK_MONOTONIC) + length_ns, now;
	unsigned long unit = turns_in_a_unit();

	*truth = (struct truth){ 0 };
	do {
		/* Rounds of one length could fall into step with a timer. */
		for (int round = 0; round < ROUNDS_A_NAP; round++)
			outer(unit / 2 + random() % unit, truth);
		now = read_clock(CLOCK_MONOTONIC);
		nanosleep(&(struct timespec){ .tv_nsec = NAP_NS }, NULL);
		truth->asleep_ns += read_clock(CLOCK_MONOTONIC) - now;
	} while (now < end);
	truth->cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* Turns a file offset into an address. The first object is the program. */
static int find_address(struct dl_phdr_info *program, size_t size, void *place)
{
	uint64_t *value = place, offset = *value;

	(void)size;
	*value = 0;
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &program->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
			*value = program->dlpi_addr + segment->p_vaddr + offset - segment->p_offset;
	}
	return 1;
}

enum function function_at(uint64_t offset)
{
	static const char *const bounds[NR_FUNCTIONS][2] = {
		BOUNDS(check_sixty), BOUNDS(check_thirty), BOUNDS(check_ten),
		BOUNDS(check_inner), BOUNDS(check_middle), BOUNDS(check_outer),
	};
	uint64_t address = offset;
	enum function function = 0;

	dl_iterate_phdr(find_address, &address);
	while (function < NR_FUNCTIONS && (address < (uintptr_t)bounds[function][0] ||
					   address >= (uintptr_t)bounds[function][1]))
		function++;
	return function;
}
