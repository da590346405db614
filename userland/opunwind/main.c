// SPDX-License-Identifier: GPL-2.0
/* A filter between the module and oprofiled that turns stack copies into frames. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "sample.h"
#include "driver/stream.h"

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

struct filter {
	struct op_stream_reader reader;
	struct images images;
	/* Without its events. */
	struct op_setup_record setup;
	union sample_buffer unwound;
	uint8_t output[OUTPUT_SIZE];
	size_t output_size;
	time_t tidied_at;
	bool has_open_files;
};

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

static void parse_options(int argc, char **argv, struct op_search *search)
{
	static const struct option options[] = {
		{ "root", required_argument, NULL, 'R' },
		{ "image-path", required_argument, NULL, 'p' },
		{ "version", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	while ((option = getopt_long(argc, argv, "R:p:v", options, NULL)) != -1) {
		if (option == 'R')
			search->root = optarg;
		else if (option == 'p')
			search->image_path = optarg;
		else
			explain_and_exit(option);
	}
	if (optind < argc)
		op_die("unexpected argument \"%s\": the stream is read from standard input",
		       argv[optind]);
	if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO))
		op_die("a sample stream is not for a terminal; see opunwind --help");
}

static void flush_output(struct filter *filter)
{
	if (op_write_all(STDOUT_FILENO, filter->output, filter->output_size)) {
		if (errno == EPIPE)
			exit(0);
		op_die("cannot write the stream: %s", strerror(errno));
	}
	filter->output_size = 0;
}

static void emit(struct filter *filter, const void *data, size_t size)
{
	if (filter->output_size + size > OUTPUT_SIZE)
		flush_output(filter);
	memcpy(filter->output + filter->output_size, data, size);
	filter->output_size += size;
}

static void take_setup(struct filter *filter, const struct op_setup_record *setup)
{
	struct op_stream_start start = { .byte_order = OP_BYTE_ORDER_MARK,
					 .version = OP_STREAM_VERSION };

	if (!filter->setup.head.size) {
		memcpy(start.magic, OP_STREAM_MAGIC, sizeof(start.magic));
		emit(filter, &start, sizeof(start));
	}
	filter->setup = *setup;
	filter->images.compat = setup->pointer_size > sizeof(void *);
	if (filter->images.live && setup->unwind == OP_UNWIND_AUTO &&
	    (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_RDWR)
		filter->images.command_fd = STDIN_FILENO;
}

static void take_record(struct filter *filter, const struct op_record *record)
{
	const struct op_sample_record *sample = (const void *)record;

	if (record->type == OP_RECORD_SETUP) {
		take_setup(filter, (const void *)record);
	} else if (record->type == OP_RECORD_IMAGE) {
		images_add(&filter->images, (const void *)record);
	} else if (record->type == OP_RECORD_SAMPLE && (sample->flags & OP_SAMPLE_HAS_COPY)) {
		unwind_sample(&filter->images, &filter->setup, sample, &filter->unwound.sample);
		record = &filter->unwound.sample.head;
	} else if (record->type == OP_RECORD_SAMPLE && filter->images.command_fd >= 0) {
		watch_sample(&filter->images, sample);
	}
	emit(filter, record, record->size);
}

static void tidy_when_due(struct filter *filter)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (now.tv_sec - filter->tidied_at < TIDY_SECONDS)
		return;
	filter->tidied_at = now.tv_sec;
	filter->has_open_files = images_tidy(&filter->images);
}

/* False once the reader of our output has gone. With no file open, it sleeps for good. */
static bool wait_for_input(struct filter *filter)
{
	struct pollfd fds[] = { { .fd = STDIN_FILENO, .events = POLLIN }, { .fd = STDOUT_FILENO } };

	filter->has_open_files = true;
	do {
		tidy_when_due(filter);
		if (poll(fds, 2, filter->has_open_files ? TIDY_SECONDS * 1000 : -1) < 0 &&
		    errno != EINTR)
			op_die("cannot wait for the stream: %s", strerror(errno));
	} while (!fds[0].revents && !fds[1].revents);
	return !fds[1].revents;
}

static void run(struct filter *filter)
{
	struct op_stream_reader *reader = &filter->reader;
	const struct op_record *record;

	while (wait_for_input(filter)) {
		ssize_t size = op_stream_fill(reader, STDIN_FILENO);

		if (size < 0 && errno != EINTR && errno != EAGAIN)
			op_die("cannot read the stream: %s", strerror(errno));
		while ((record = op_stream_next(reader)))
			take_record(filter, record);
		flush_output(filter);
		if (reader->failed)
			op_die("%s", reader->error.text);
		if (!size && reader->start < reader->end)
			op_warn("the stream ends in the middle of a record");
		if (!size)
			break;
	}
}

int main(int argc, char **argv)
{
	static struct filter filter = { .images.command_fd = -1 };
	struct statfs input;

	parse_options(argc, argv, &filter.images.search);
	signal(SIGPIPE, SIG_IGN);
	filter.images.live = !fstatfs(STDIN_FILENO, &input) && input.f_type == OPROFILEFS_MAGIC;
	images_init(&filter.images);
	op_stream_init(&filter.reader);

	run(&filter);

	op_stream_free(&filter.reader);
	images_free(&filter.images);
	return 0;
}
