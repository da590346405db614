// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "directory.h"
#include "log.h"
#include "save.h"
#include "timeline/timeline.h"
#include "timeline_files.h"

#define NS_A_SECOND UINT64_C(1000000000)
#define MAX_NAMESAKES 1000
/* What a snapshot's directory and files take on a disk, beyond their bytes. */
#define SNAPSHOT_OVERHEAD (12 << 10)

/* A write that fails is taken back, so that later segments are found. */
static int append_durably(int fd, const uint8_t *bytes, size_t size)
{
	off_t before = lseek(fd, 0, SEEK_END);
	int cause;

	if (!op_write_all(fd, bytes, size) && (!fsync(fd) || errno == EINVAL))
		return 0;
	cause = errno;
	if (ftruncate(fd, before))
		log_line("cannot shorten the timeline: %s", strerror(errno));
	errno = cause;
	return -1;
}

static int open_timeline(int directory)
{
	/* It is as private as the session. */
	mode_t mask = umask(077);
	int fd = open_plain_file(directory, OP_TIMELINE_FILE, O_WRONLY | O_CREAT);

	umask(mask);
	return fd;
}

static int store_segments(struct timeline_files *files, struct tally *tally, struct op_error *error)
{
	struct op_timeline_writer *timeline = &tally->timeline;
	int directory, fd;

	directory = open_session_directory(tally->options->session_dir, CURRENT_SESSION, error);
	if (directory < 0)
		return -1;
	if (!files->written)
		unlinkat(directory, OP_TIMELINE_FILE, 0);
	fd = op_close_and_return(directory, open_timeline(directory));
	while (fd >= 0 && timeline->sealed.first &&
	       !append_durably(fd, timeline->sealed.first->bytes, timeline->sealed.first->size)) {
		files->written += timeline->sealed.first->size;
		tally->saved_bytes += timeline->sealed.first->size;
		op_timeline_drop_sealed(timeline);
	}
	if (timeline->sealed.first)
		op_fail(error, "cannot write %s/" CURRENT_SESSION "/" OP_TIMELINE_FILE ": %s",
			tally->options->session_dir, strerror(errno));
	if (fd >= 0)
		op_close_and_return(fd, 0);
	return timeline->sealed.first ? -1 : 0;
}

int save_with_timeline(struct timeline_files *files, struct tally *tally, struct op_error *error)
{
	struct op_timeline_writer *timeline = &tally->timeline;

	tally_complete_names(tally);
	if (tally->options->timeline_seconds || !tally->is_timed)
		return save_tally(tally, error);
	/* Before the save, which then has these notes. */
	op_timeline_seal(timeline, &tally->session);
	if (timeline->is_full)
		op_session_add_note(
			&tally->session,
			"the timeline reached --timeline-limit, and lacks later samples; the totals have them all");
	else if (timeline->dropped_until_ns)
		op_session_add_note(
			&tally->session,
			"the timeline lacks some samples, as it could not be saved in time; the totals have them all");
	if (save_tally(tally, error))
		return -1;
	return timeline->sealed.first ? store_segments(files, tally, error) : 0;
}

bool timeline_wants_save(const struct tally *tally)
{
	return !tally->options->timeline_seconds && !tally->timeline.is_full &&
	       tally->timeline.bytes > tally->timeline.memory_limit / 2;
}

void want_snapshot(struct timeline_files *files, const struct op_mark_record *record)
{
	if (!op_is_snapshot_name(record->text))
		return;
	strcpy(files->wanted, record->text);
	files->wanted_ns = record->ns;
}

/* No session is ever replaced: a name that is taken gets a number. */
static int make_session_directory(const char *session_dir, const char *wanted, char name[NAME_MAX],
				  struct op_error *error)
{
	bool reserved = !strcmp(wanted, "current") || !strcmp(wanted, "previous");
	int samples = open_session_directory(session_dir, "samples", error), fd = -1;

	if (samples < 0)
		return -1;
	for (int number = 1 + reserved; number <= MAX_NAMESAKES; number++) {
		if (number > 1)
			snprintf(name, NAME_MAX, "%s.%d", wanted, number);
		else
			strcpy(name, wanted);
		if (!mkdirat(samples, name, 0755)) {
			fd = open_directory(samples, name, false);
			break;
		}
		if (errno != EEXIST)
			break;
	}
	if (fd < 0)
		op_fail(error, "cannot make its directory: %s", strerror(errno));
	return op_close_and_return(samples, fd);
}

static void describe_snapshot(struct op_session *session, const struct timeline_files *files,
			      const struct tally *tally, uint64_t since_ns)
{
	uint64_t counted = 0;

	op_for_each_stack(stack, &session->stacks) {
		if (session->events[session->contexts[stack->context].event].unit !=
		    OP_UNIT_WALL_TIME)
			counted += stack->count;
	}
	op_session_add_stat(session, "sample_received", counted);
	op_session_add_stat(session, "sample_stored", counted);
	op_session_add_stat(session, OP_STAT_NAME_ENABLED_NS,
			    files->wanted_ns > since_ns ? files->wanted_ns - since_ns : 0);
	if (files->loss_ns > since_ns)
		op_session_add_note(
			session,
			"samples were lost in or near this snapshot, because a buffer was full");
	if (tally->timeline.dropped_until_ns && tally->timeline.dropped_until_ns == since_ns)
		op_session_add_note(
			session,
			"this snapshot is shorter than was asked for, for want of memory. Raise --memory-limit");
}

static int write_snapshot(struct timeline_files *files, const struct options *options,
			  const struct op_session *session, const uint8_t *timeline,
			  size_t timeline_size, struct op_error *error)
{
	size_t size;
	uint8_t *totals = op_session_encode(session, &size);
	uint64_t written = files->written + size + timeline_size + SNAPSHOT_OVERHEAD;
	int directory = -1, fd, result = -1;
	char name[NAME_MAX];

	if (written > options->timeline_limit)
		op_fail(error, "this run's snapshots would pass --timeline-limit");
	else
		directory =
			make_session_directory(options->session_dir, files->wanted, name, error);
	if (directory >= 0) {
		files->written = written;
		/* The totals come last, as their file is the sign that a session is there. */
		fd = open_timeline(directory);
		if (fd < 0 || op_close_and_return(fd, append_durably(fd, timeline, timeline_size)))
			op_fail(error, "%s", strerror(errno));
		else
			result = op_session_store(totals, size, directory, error);
		close(directory);
	}
	if (!result)
		log_line("saved the snapshot %s", name);
	free(totals);
	return result;
}

static uint64_t seconds_before(uint64_t ns, uint64_t seconds)
{
	return ns > seconds * NS_A_SECOND ? ns - seconds * NS_A_SECOND : 0;
}

static void take_snapshot(struct timeline_files *files, struct tally *tally)
{
	uint64_t since_ns = seconds_before(files->wanted_ns, tally->options->timeline_seconds);
	struct op_session session;
	struct op_error error;
	uint8_t *bytes;
	size_t size;
	int result;

	if (since_ns < tally->timeline.dropped_until_ns)
		since_ns = tally->timeline.dropped_until_ns;
	tally_complete_names(tally);
	bytes = op_timeline_copy(&tally->timeline, &tally->session, since_ns, &size);
	result = op_timeline_decode(NULL, &session, bytes, size, &error);
	if (!result) {
		describe_snapshot(&session, files, tally, since_ns);
		result = write_snapshot(files, tally->options, &session, bytes, size, &error);
	}
	if (result)
		log_line("cannot save the snapshot %s: %s", files->wanted, error.text);
	op_session_free(&session);
	free(bytes);
	*files->wanted = '\0';
}

void keep_latest_seconds(struct timeline_files *files, struct tally *tally)
{
	uint64_t lost = tally->counts.values[OP_STAT_LOST_OVERFLOW] +
			tally->counts.values[OP_STAT_WALL_LOST];
	/* The latest entry, not the clock: a snapshot may have been asked for while we were behind. */
	uint64_t latest_ns = tally->timeline.next.tick << TICK_SHIFT;

	if (!tally->options->timeline_seconds)
		return;
	if (lost != files->lost)
		files->loss_ns = latest_ns;
	files->lost = lost;
	if (*files->wanted)
		take_snapshot(files, tally);
	op_timeline_drop_before(&tally->timeline,
				seconds_before(latest_ns, tally->options->timeline_seconds + 1));
}
