// SPDX-License-Identifier: GPL-2.0
/* Makes a session from a capture, on any machine. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "labels.h"
#include "modes.h"
#include "save.h"
#include "driver/stream.h"
#include "timeline_files.h"
#include "unwinder.h"

/* Returns NULL if the stream was whole, or else what was wrong. */
static char *read_capture(struct tally *tally, int fd)
{
	struct op_stream_reader reader;
	struct unwinder unwinder;
	char *fault = NULL;
	ssize_t got;

	op_stream_init(&reader);
	unwinder_init(&unwinder, tally, -1);
	while (!reader.failed && (got = op_stream_fill(&reader, fd)) > 0) {
		while (unwinder_read(&unwinder, &reader))
			;
	}
	if (reader.failed)
		fault = op_strdup(reader.error.text);
	else if (got < 0)
		fault = op_strdup(strerror(errno));
	else if (!reader.nr_events)
		fault = op_strdup("it is empty, or too short to be a capture");
	else if (reader.start < reader.end)
		fault = op_format("it ends within a record, at byte %" PRIu64, reader.position);
	unwinder_settle(&unwinder);
	unwinder_free(&unwinder);
	op_stream_free(&reader);
	return fault;
}

int run_replay(struct options *options)
{
	int fd = strcmp(options->replay, "-") ? open(options->replay, O_RDONLY | O_CLOEXEC) :
						STDIN_FILENO;
	struct op_error error;
	struct tally tally;
	uint64_t samples;
	char *fault;

	if (fd < 0)
		op_die("cannot open %s: %s", options->replay, strerror(errno));
	if (check_stored_session(options, &error))
		op_die("%s", error.text);
	/* The unwinder may end at any time. */
	signal(SIGPIPE, SIG_IGN);
	tally_init(&tally, options);
	fault = read_capture(&tally, fd);
	label_run(&tally.session.run, options);
	samples = tally.weight;
	if (fault && !samples)
		op_die("%s: %s", options->replay, fault);
	if (fault) {
		char *note = op_format("only the start of the capture could be read: %s", fault);

		op_warn("%s", note);
		op_session_add_note(&tally.session, note);
		free(note);
	}
	if (save_with_timeline(&(struct timeline_files){ 0 }, &tally, &error))
		op_die("%s", error.text);
	free(fault);
	fault = op_printable(options->session_dir);
	printf("Added %" PRIu64 " samples to %s/" CURRENT_SESSION "\n", samples, fault);
	free(fault);
	tally_free(&tally);
	return 0;
}
