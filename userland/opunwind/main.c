// SPDX-License-Identifier: GPL-2.0
/* Turns stack copies into frames: as a filter on a stream, or as a service to oprofiled. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "budget.h"
#include "driver/oprofilefs.h"
#include "driver/stream.h"
#include "driver/unwind_service.h"
#include "opener.h"
#include "sample.h"

#define OPROFILEFS_MAGIC 0x6f70726f
#define TIDY_SECONDS 2
#define OUTPUT_SIZE (2 * OP_MAX_RECORD)

static const char usage[] =
	"usage: opunwind [OPTION...] <STREAM >STREAM\n"
	"\n"
	"Replaces the stack copies in a sample stream with the frames that unwind\n"
	"tables give. oprofiled starts it when call graphs are on.\n"
	"\n"
	"  -R, --root=DIR         look for the profiled machine's files under DIR\n"
	"  -p, --image-path=DIRS  also search these comma-separated directories\n"
	"  -v, --version\n"
	"      --help\n";

static struct filter {
	/* For oprofiled, which has the records that need no unwinding already. */
	bool serving;
	/* In KB, while serving; 0 for none. */
	uint64_t memory_limit;
	struct op_stream_reader reader;
	struct images images;
	/* Without its events. */
	struct op_setup_record setup;
	union op_sample_buffer unwound;
	uint8_t output[OUTPUT_SIZE];
	size_t output_size;
	time_t tidied_at;
	bool has_open_files;
} filter;

static void explain_and_exit(int option)
{
	if (option == 'v')
		op_print_version();
	else if (option == 'h')
		fputs(usage, stdout);
	else
		op_die("see opunwind --help");
	exit(0);
}

static void serve_for(const char *kind)
{
	filter.serving = true;
	filter.images.live = !strcmp(kind, "live");
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "root", required_argument, NULL, 'R' },
		{ "image-path", required_argument, NULL, 'p' },
		{ "serve", required_argument, NULL, 's' },
		{ "memory-limit", required_argument, NULL, 'm' },
		{ "version", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "R:p:v", options, NULL)) != -1) {
		if (option == 'R')
			filter.images.search.root = optarg;
		else if (option == 'p')
			filter.images.search.image_path = optarg;
		else if (option == 's')
			serve_for(optarg);
		else if (option != 'm' || !op_parse_number(optarg, &filter.memory_limit))
			explain_and_exit(option);
	}
	if (optind < argc)
		op_die("unexpected argument \"%s\": the stream is read from standard input",
		       argv[optind]);
	if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO))
		op_die("a sample stream is not for a terminal; see opunwind --help");
}

static void flush_output(void)
{
	if (op_write_all(STDOUT_FILENO, filter.output, filter.output_size)) {
		if (errno == EPIPE)
			exit(0);
		op_die("cannot write the stream: %s", strerror(errno));
	}
	filter.output_size = 0;
}

static void emit(const void *data, size_t size)
{
	if (filter.output_size + size > OUTPUT_SIZE)
		flush_output();
	memcpy(filter.output + filter.output_size, data, size);
	filter.output_size += size;
}

/* Without it the module only goes on copying, or cutting, so a failure can pass. */
static void command_module(enum op_command_type type, uint64_t cookie)
{
	op_driver_command(STDIN_FILENO, (struct op_command){ .type = type, .argument = cookie });
}

static void command_through_daemon(enum op_command_type type, uint64_t cookie)
{
	const struct op_service_command record = { { sizeof(record), OP_SERVICE_COMMAND },
						   { .type = type, .argument = cookie } };

	emit(&record, sizeof(record));
}

static void take_setup(const struct op_setup_record *setup)
{
	struct op_stream_start start = { .byte_order = OP_BYTE_ORDER_MARK,
					 .version = filter.serving ? OP_STREAM_VERSION :
								     filter.reader.version };

	memcpy(start.magic, OP_STREAM_MAGIC, sizeof(start.magic));
	emit(&start, sizeof(start));
	emit(setup, setup->head.size);
	filter.setup = *setup;
	filter.images.compat = setup->pointer_size > sizeof(void *);
	if (!filter.images.live || setup->unwind != OP_UNWIND_AUTO)
		return;
	if (filter.serving)
		filter.images.send_command = command_through_daemon;
	else if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_RDWR)
		filter.images.send_command = command_module;
}

/* The daemon sends only the walks that are to be checked. */
static bool is_to_be_checked(void)
{
	static unsigned int nr_walks;

	return filter.images.send_command && (filter.serving || !(++nr_walks % OP_CHECKED_ONE_IN));
}

static void take_record(const struct op_record *record)
{
	const struct op_sample_record *sample = (const void *)record;

	if (record->type == OP_RECORD_SETUP) {
		take_setup((const void *)record);
		return;
	}
	if (record->type == OP_RECORD_SAMPLE && op_sample_copy(sample)) {
		unwind_sample(&filter.images, &filter.setup, sample, &filter.unwound);
		emit(&filter.unwound, filter.unwound.sample.head.size);
		return;
	}
	if (record->type == OP_RECORD_IMAGE)
		images_add(&filter.images, (const void *)record);
	else if (record->type == OP_RECORD_SAMPLE && is_to_be_checked())
		check_sample(&filter.images, sample);
	else if (record->type == OP_SERVICE_FORGET && filter.serving)
		images_forget(&filter.images);
	if (!filter.serving)
		emit(record, record->size);
}

static void tidy_when_due(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (now.tv_sec - filter.tidied_at < TIDY_SECONDS)
		return;
	filter.tidied_at = now.tv_sec;
	filter.has_open_files = images_tidy(&filter.images);
}

/* False once the reader of our output has gone. With no file open, it sleeps for good. */
static bool wait_for_input(void)
{
	struct pollfd fds[] = { { .fd = STDIN_FILENO, .events = POLLIN }, { .fd = STDOUT_FILENO } };

	filter.has_open_files = true;
	do {
		tidy_when_due();
		if (poll(fds, 2, filter.has_open_files ? TIDY_SECONDS * 1000 : -1) < 0 &&
		    errno != EINTR)
			op_die("cannot wait for the stream: %s", strerror(errno));
	} while (!fds[0].revents && !fds[1].revents);
	return !fds[1].revents;
}

static void filter_stream(void)
{
	struct op_stream_reader *reader = &filter.reader;
	const struct op_record *record;

	op_stream_init(reader);
	while (wait_for_input()) {
		ssize_t size = op_stream_fill(reader, STDIN_FILENO);

		if (size < 0 && errno != EINTR && errno != EAGAIN)
			op_die("cannot read the stream: %s", strerror(errno));
		while ((record = op_stream_next(reader)))
			take_record(record);
		flush_output();
		if (reader->failed)
			op_die("%s", reader->error.text);
		if (!size && reader->start < reader->end)
			op_warn("the stream ends in the middle of a record");
		if (!size)
			break;
	}
	op_stream_free(reader);
}

static void serve_daemon(void)
{
	static const struct op_record end = { sizeof(end), OP_SERVICE_END_OF_ANSWER };
	const uint8_t *batch = mmap(NULL, OP_BATCH_BYTES, PROT_READ, MAP_SHARED, OP_BATCH_FD, 0);
	uint32_t size;

	if (batch == MAP_FAILED)
		op_die("--serve is for oprofiled alone: %s", strerror(errno));
	while (wait_for_input() && read(STDIN_FILENO, &size, sizeof(size)) == sizeof(size)) {
		for (const struct op_record *record = (const void *)batch;
		     (const uint8_t *)record < batch + size;
		     record = (const void *)((const uint8_t *)record + record->size))
			take_record(record);
		emit(&end, sizeof(end));
		flush_output();
		if (filter.memory_limit &&
		    !keep_within_memory(&filter.images, filter.memory_limit << 10))
			exit(OP_UNWINDER_OUT_OF_MEMORY);
	}
}

int main(int argc, char **argv)
{
	struct statfs input;

	parse_options(argc, argv);
	signal(SIGPIPE, SIG_IGN);
	if (!fstatfs(STDIN_FILENO, &input) && input.f_type == OPROFILEFS_MAGIC)
		filter.images.live = true;
	/* A replay is like a report: it has the rights of whoever asks for it. */
	if (filter.images.live)
		leave_opening_to_root();
	images_init(&filter.images);
	if (filter.serving)
		serve_daemon();
	else
		filter_stream();
	images_free(&filter.images);
	return 0;
}
