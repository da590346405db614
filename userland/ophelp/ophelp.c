// SPDX-License-Identifier: GPL-2.0
/* ophelp: lists this CPU's events, and checks event specifications. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/ranges.h"
#include "driver/oprofilefs.h"
#include "events/for_metrics.h"
#include "events/software.h"
#include "events/spec.h"
#include "ophelp.h"

enum {
	LIST_CPU_TYPES = 256,
	RESOLVE
};

static const char usage[] =
	"usage: ophelp [OPTION...] [EVENT]\n"
	"\n"
	"Lists the events that this CPU can count, or prints the number of EVENT.\n"
	"\n"
	"  -c, --cpu-type=TYPE         answer for that CPU type\n"
	"      --list-cpu-types        list the types that -c takes\n"
	"  -r, --get-cpu-type          print the CPU's name\n"
	"  -d, --get-default-event     print the default event\n"
	"  -u, --unit-mask EVENT       print the default unit mask of EVENT\n"
	"  -e, --check-events SPEC...  check the events, and print a counter for each\n"
	"      --resolve SPEC...       the same, but print each in full and as numbers\n"
	"      --metrics               print the events that --metrics records\n"
	"  -?, --help; -v, --version\n"
	"\n"
	"SPEC is EVENT[:COUNT[:UNITMASK[:KERNEL[:USER]]]], as in CPU_CYCLES:100000:0:1:1.\n"
	"EVENT is a listed name, a name of perf's such as cycles, or a number.\n"
	"A final :u or :k counts in user or kernel mode alone.\n";

static const struct option options[] = { { "cpu-type", required_argument, NULL, 'c' },
					 { "list-cpu-types", no_argument, NULL, LIST_CPU_TYPES },
					 { "get-cpu-type", no_argument, NULL, 'r' },
					 { "get-default-event", no_argument, NULL, 'd' },
					 { "unit-mask", no_argument, NULL, 'u' },
					 { "check-events", no_argument, NULL, 'e' },
					 { "resolve", no_argument, NULL, RESOLVE },
					 { "metrics", no_argument, NULL, 'm' },
					 { "callgraph", required_argument, NULL, 'g' },
					 { "help", no_argument, NULL, 'h' },
					 { "version", no_argument, NULL, 'v' },
					 {} };

static void list_masks(const struct op_cpu *cpu, const struct op_event_row *event)
{
	const struct op_event_row *row;

	printf("\tUnit masks (default 0x%x)\n\t----------\n", event->unit_mask);
	for (size_t i = 0; (row = op_event_row(cpu, i)); i++)
		if (row->kind == OP_ROW_MASK && row->number == event->number)
			printf("\t0x%02x: (name=%s) %s\n", row->unit_mask, row->name,
			       row->description);
}

static void list_event(const struct op_machine *machine, const struct op_event_row *row)
{
	size_t lacking = 0;

	for (size_t i = 0; i < machine->nr_cores; i++)
		lacking += op_core_lacks(&machine->cores[i], row, row->number, row->unit_mask);
	if (op_ranges_have(machine->cpu->lacks, row->number) ||
	    (lacking && lacking == machine->nr_cores))
		return;

	printf("%s: (counter: all)\n\t%s", row->name, row->description);
	for (size_t i = 0; i < machine->nr_cores; i++)
		if (op_core_lacks(&machine->cores[i], row, row->number, row->unit_mask))
			printf(" [not on CPUs %s]", machine->cores[i].cpus);
	puts(" (min count: 1)");
	if (row->kind == OP_ROW_MASKED)
		list_masks(machine->cpu, row);
}

/* Those that the loaded driver offers, whatever the CPU. */
static void list_software_events(void)
{
	for (size_t i = 0; i < OP_NR_SOFTWARE_EVENTS; i++) {
		if (op_driver_number(op_format("%s/enabled", op_software_directories[i])) >= 0)
			printf("%s: (counter: the kernel's)\n\t%s (min count: 1)\n",
			       op_software_events[i].name, op_software_events[i].description);
	}
}

static void list_events(const struct op_machine *machine)
{
	const struct op_event_row *row;

	if (machine->cpu->family == OP_CPU_TIMER) {
		puts("Using timer interrupt.");
		return;
	}
	printf("oprofile: available events for CPU type \"%s\"\n\n", machine->cpu->name);
	for (size_t i = 0; (row = op_event_row(machine->cpu, i)); i++)
		if (row->kind != OP_ROW_MASK)
			list_event(machine, row);
	if (machine->guessed)
		op_warn("the driver is not loaded, so this CPU may lack some of these; opcontrol --list-events asks it");
}

static void check_events(const struct op_machine *machine, char *const texts[], size_t count,
			 bool resolve)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	struct op_error error;

	if (!count)
		op_die("no event was given");
	if (op_parse_events(machine, texts, count, specs, &error))
		op_refuse("%s", error.text);
	for (size_t i = 0; i < count; i++) {
		const struct op_stream_event *event = &specs[i].event;

		if (resolve)
			printf("%s %u %u %u %u %u %u\n", specs[i].text, event->number, event->count,
			       event->unit_mask, event->kernel, event->user, event->extra);
		else
			printf("%zu%c", i, i + 1 < count ? ' ' : '\n');
	}
}

static void print_default_event(const struct op_machine *machine)
{
	struct op_event_spec spec;
	struct op_error error;

	if (machine->cpu->family == OP_CPU_TIMER)
		return;
	if (op_parse_event_spec(machine, "default", OP_SPEC_SAMPLED, &spec, &error))
		op_refuse("%s", error.text);
	puts(spec.text);
}

static void print_event(const struct op_machine *machine, char *name, bool unit_mask)
{
	const struct op_event_row *row;
	struct op_error error;

	name[strcspn(name, ":")] = '\0';
	row = op_event_by_name(machine, name, &error);
	if (!row)
		op_refuse("%s", error.text);
	printf("%d\n", unit_mask ? row->unit_mask : row->number);
}

static void print_metric_events(const struct op_machine *machine)
{
	struct op_event_spec specs[OP_MAX_EVENTS];
	struct op_error error;
	int count = op_add_metric_events(machine, specs, 0, OP_DEFAULT_COUNT, &error);

	if (count < 0)
		op_refuse("%s", error.text);
	for (int i = 0; i < count; i++)
		puts(specs[i].row->name);
}

static void run(int action, const char *cpu_type, char *words[], size_t count)
{
	static struct op_machine machine;

	op_machine_identify(&machine, cpu_type);
	if (action == 'e' || action == RESOLVE)
		check_events(&machine, words, count, action == RESOLVE);
	else if (count > (action == 'r' || action == 'd' || action == 'm' ? 0 : 1))
		op_die("unexpected argument \"%s\"; see --help", words[count - 1]);
	else if (action == 'r')
		puts(machine.cpu->name);
	else if (action == 'm')
		print_metric_events(&machine);
	else if (action == 'd')
		print_default_event(&machine);
	else if (count)
		print_event(&machine, words[0], action == 'u');
	else if (action == 'u')
		op_die("no event was given");
	else
		list_events(&machine);
	if (!action && !count && !cpu_type)
		list_software_events();
}

static int finish(void)
{
	if (fflush(stdout) || ferror(stdout))
		op_die("cannot write the output: %s", strerror(errno));
	return 0;
}

int ophelp_main(int argc, char *argv[])
{
	const char *cpu_type = NULL;
	int option, action = 0;

	while ((option = getopt_long(argc, argv, ":c:rdeuhv", options, NULL)) != -1) {
		if (option == '?' && !strcmp(argv[optind - 1], "-?"))
			option = 'h';
		switch (option) {
		case 'c':
			cpu_type = optarg;
			break;
		case 'g':
			/* Call graphs once raised the minimum counts; there are none now. */
			break;
		case 'h':
			fputs(usage, stdout);
			return finish();
		case 'v':
			op_print_version();
			return finish();
		case LIST_CPU_TYPES:
			for (const struct op_cpu *cpu = op_cpus; cpu->type; cpu++)
				printf("%-22s %s\n", cpu->type, cpu->name);
			return finish();
		case ':':
			op_die("%s needs a value", argv[optind - 1]);
		case '?':
			op_die("unknown option \"%s\"; see --help", argv[optind - 1]);
		default:
			action = option;
		}
	}
	run(action, cpu_type, argv + optind, argc - optind);
	return finish();
}
