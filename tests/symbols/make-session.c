// SPDX-License-Identifier: GPL-2.0
/*
 * make-session DIRECTORY <SCRIPT: writes a session whose every count is known.
 *
 *   separate BITS | depth N | vmlinux PATH | filter LIST | note TEXT | stat NAME N
 *   run SECONDS HOST COMMAND    when, where and what
 *   event NAME COUNT [MASK [PERIOD_NS [EXTRA]]]  for the samples that follow
 *   turns N NS | for-metrics    that event took turns; it was not named
 *   cycles                      it is a measure of CPU time
 *   counters TEXT               what was counted together, as in op_context
 *   wall PERIOD_NS | state N    the event WALL; an op_task_state
 *   thinning N                  the samples that follow were taken one in 2^N
 *   thread TID PROCESS THREAD   the names of the task, and its number in the timeline
 *   time NS | mark TEXT         starts a timeline, or sets its clock, which samples advance
 *   lost FROM_NS TO_NS COUNT    so many samples of the timeline were lost between those times
 *   charged FROM_NS TO_NS NS    a CPU was busy between them, and the driver then reported so much
 *   file PATH [NAME]            an ELF file with a build ID, recorded as NAME; or
 *   kernel NAME | anon TGID     an image with no file. For the lines that follow:
 *   script PATH                 a Python file
 *   program                     that image is the running program
 *   symbol OFFSET SIZE NAME     that image has this symbol
 *   task TGID TID CPU           -1 for one that is not separated
 *   call ADDRESS | cut END      the next samples' callers, outermost first; an op_stack_end
 *   at ADDRESS COUNT            samples in that image. Addresses and offsets are hex
 */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "timeline/writer.h"

static struct op_session session;
static struct op_context context = { .tgid = OP_ALL, .tid = OP_ALL, .cpu = OP_ALL };
static uint32_t image;
static Elf *elf;
static char *rest;
static union op_stack_buffer pending;
static struct op_timeline_writer timeline = { .memory_limit = SIZE_MAX };
static uint64_t clock_ns;
static uint32_t tid;

static char *word(void)
{
	return strsep(&rest, " ") ?: "";
}

static uint64_t number(int base)
{
	return strtoull(word(), NULL, base);
}

/* The address less the offset, in the code segment that holds *@address, or in the first. */
static uint64_t shift_at(const uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    (!address || *address - segment.p_vaddr < segment.p_memsz))
			return segment.p_vaddr - segment.p_offset;
	}
	op_die("an address is in no code segment");
}

static void add_file(void)
{
	struct op_image_facts facts = { .kind = OP_IMAGE_FILE, .flags = OP_IMAGE_HAS_BASE };
	const char *path = word();
	const void *id;
	ssize_t size;

	elf = elf_begin(open(path, O_RDONLY), ELF_C_READ, NULL);
	size = dwelf_elf_gnu_build_id(elf, &id);
	if (size <= 0 || size > OP_MAX_BUILD_ID)
		op_die("%s has no build ID", path);
	facts.build_id_size = size;
	memcpy(facts.build_id, id, size);
	facts.base = shift_at(NULL);
	image = op_session_add_image(&session, &facts, rest ?: path);
}

static void add_fileless(enum op_image_kind kind)
{
	const char *name = word();
	const struct op_image_facts facts = { .kind = kind, .tgid = strtoul(name, NULL, 10) };

	elf = NULL;
	image = op_session_add_image(&session, &facts, name);
}

static void add_event(void)
{
	struct op_event event = { word(), "some event", "", "pmu", "nmi", .kernel = 1, .user = 1 };

	event.count = number(0);
	event.unit_mask = number(0);
	event.period_ns = number(0);
	event.extra = number(0);
	context.event = op_session_add_event(&session, &event);
}

static void add_wall_event(void)
{
	struct op_event event = { "WALL",  "elapsed time", "",	     "timer",
				  "timer", .kernel = 1,	   .user = 1 };

	event.period_ns = number(0);
	event.unit = OP_UNIT_WALL_TIME;
	context.event = op_session_add_event(&session, &event);
}

static void add_symbol(void)
{
	uint64_t offset = number(16), size = number(16);

	op_image_add_symbol(&session.images[image], offset, size, rest);
	op_image_sort_symbols(&session.images[image]);
}

static void add_frame(void)
{
	struct op_stack *stack = &pending.stack;
	uint64_t address = number(16);

	memmove(stack->frames + 1, stack->frames, stack->nr_frames++ * sizeof(*stack->frames));
	stack->nr_kernel += session.images[image].facts.kind == OP_IMAGE_KERNEL;
	stack->frames[0].image = image;
	stack->frames[0].offset = address - (elf ? shift_at(&address) : 0);
}

/* A wait is one long entry, as the driver gives it. */
static void add_moments(size_t stack_word, uint64_t count)
{
	const struct op_event *event = &session.events[context.event];
	struct op_sample_record sample = { .tgid = tid, .tid = tid };

	sample.cpu = context.cpu == OP_ALL ? 0 : context.cpu;
	sample.weight = event->unit == OP_UNIT_WALL_TIME ? count : 1;
	for (uint64_t done = 0; clock_ns && done < count; done += sample.weight) {
		clock_ns += event->period_ns * sample.weight;
		op_timeline_add(&timeline, &sample, clock_ns, stack_word);
	}
}

static void add_interval(bool is_charge)
{
	struct op_interval interval = { .from_ns = number(0) };

	interval.to_ns = number(0);
	if (is_charge) {
		interval.counts.times[OP_TIME_CHARGED] = number(0);
		interval.counts.stats[OP_STAT_INTERRUPTS] =
			(interval.to_ns - interval.from_ns) / session.events->period_ns;
	} else {
		interval.counts.stats[OP_STAT_LOST_OVERFLOW] = number(0);
	}
	op_timeline_add_interval(&timeline, &interval);
}

static void save_timeline(int directory)
{
	size_t size;
	uint8_t *bytes;

	/* Only the totals have these. */
	session.nr_stats = 0;
	bytes = op_timeline_copy(&timeline, &session, 0, &size);
	if (op_write_all(openat(directory, OP_TIMELINE_FILE, O_WRONLY | O_CREAT | O_TRUNC, 0600),
			 bytes, size))
		op_die("cannot write the timeline");
	free(bytes);
}

static void add_samples(void)
{
	struct op_stack *stack = &pending.stack;

	add_frame();
	stack->count = number(10);
	stack->context = op_session_add_context(&session, &context);
	stack->unwound = session.run.depth > 0;
	if (!session.run.depth)
		stack->end = OP_END_NOT_WALKED;
	if (stack->count)
		add_moments(op_stacks_add(&session.stacks, stack), stack->count);
	memset(&pending, 0, sizeof(pending));
}

static void set(const char *command)
{
	if (!strcmp(command, "separate")) {
		session.run.separate = number(0);
	} else if (!strcmp(command, "depth")) {
		session.run.depth = number(0);
	} else if (!strcmp(command, "vmlinux")) {
		session.run.vmlinux = op_strdup(rest);
	} else if (!strcmp(command, "filter")) {
		session.run.image_filter = op_strdup(rest);
	} else if (!strcmp(command, "run")) {
		session.run.started = number(0);
		session.run.host = op_strdup(word());
		session.run.command = op_strdup(rest);
	} else if (!strcmp(command, "note")) {
		op_session_add_note(&session, rest);
	} else if (!strcmp(command, "stat")) {
		const char *name = word();

		op_session_add_stat(&session, name, number(0));
	} else if (!strcmp(command, "task")) {
		context.tgid = number(0);
		context.tid = number(0);
		context.cpu = number(0);
	} else if (!strcmp(command, "thread")) {
		tid = number(0);
		context.process_name = op_session_add_task_name(&session, word());
		context.thread_name = op_session_add_task_name(&session, rest);
	} else if (!strcmp(command, "turns")) {
		session.events[context.event].turns = number(0);
		session.events[context.event].turn_ns = number(0);
	} else if (!strcmp(command, "for-metrics")) {
		session.events[context.event].is_for_metrics = true;
	} else if (!strcmp(command, "counters")) {
		context.counters = op_session_add_task_name(&session, word());
	} else if (!strcmp(command, "state")) {
		context.state = number(0);
	} else if (!strcmp(command, "thinning")) {
		context.thinning = number(0);
	} else if (!strcmp(command, "time")) {
		clock_ns = number(0);
	} else if (!strcmp(command, "mark")) {
		op_timeline_add_mark(&timeline, clock_ns, rest);
	} else if (*command) {
		op_die("unknown command %s", command);
	}
}

static void obey(const char *command)
{
	if (!strcmp(command, "event"))
		add_event();
	else if (!strcmp(command, "wall"))
		add_wall_event();
	else if (!strcmp(command, "lost"))
		add_interval(false);
	else if (!strcmp(command, "cycles"))
		session.events[context.event].unit = OP_UNIT_CYCLES;
	else if (!strcmp(command, "charged"))
		add_interval(true);
	else if (!strcmp(command, "script"))
		add_fileless(OP_IMAGE_SCRIPT);
	else if (!strcmp(command, "file"))
		add_file();
	else if (!strcmp(command, "kernel"))
		add_fileless(OP_IMAGE_KERNEL);
	else if (!strcmp(command, "anon"))
		add_fileless(OP_IMAGE_ANON);
	else if (!strcmp(command, "program"))
		context.application = image;
	else if (!strcmp(command, "symbol"))
		add_symbol();
	else if (!strcmp(command, "call"))
		add_frame();
	else if (!strcmp(command, "cut"))
		pending.stack.end = number(0);
	else if (!strcmp(command, "at"))
		add_samples();
	else
		set(command);
}

int main(int argc, char **argv)
{
	struct op_error error;
	char line[4096];

	if (argc != 2)
		op_die("usage: make-session DIRECTORY <SCRIPT");
	elf_version(EV_CURRENT);
	op_session_init(&session);
	session.run.cpu_name = op_strdup("ARM Cortex-A9");
	session.run.cpu_khz = 996000;
	while (fgets(line, sizeof(line), stdin)) {
		rest = line + strspn(line, "\t");
		rest[strcspn(rest, "\n")] = '\0';
		obey(word());
	}
	if (op_session_save(&session, open(argv[1], O_RDONLY | O_DIRECTORY), &error))
		op_die("%s", error.text);
	if (clock_ns)
		save_timeline(open(argv[1], O_RDONLY | O_DIRECTORY));
	return 0;
}
