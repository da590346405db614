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

#define EARLIER_SESSION "previous-timeline"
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

static int store_segments(struct tally *tally, struct op_error *error)
{
	struct op_timeline_writer *timeline = &tally->timeline;
	int directory, fd;

	directory = open_session_directory(tally->options->session_dir, CURRENT_SESSION, error);
	if (directory < 0)
		return -1;
	fd = op_close_and_return(directory, open_timeline(directory));
	while (fd >= 0 && timeline->sealed.first &&
	       !append_durably(fd, timeline->sealed.first->bytes, timeline->sealed.first->size)) {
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

static int copy_totals(int from, int to, struct op_error *error)
{
	int fd = openat(from, OP_SESSION_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	uint8_t *bytes;
	size_t size;
	int result;

	if (fd < 0)
		return errno == ENOENT ? 0 : op_fail(error, "%s", strerror(errno));
	bytes = op_read_whole(fd, &size, error);
	result = op_close_and_return(fd, bytes ? op_session_store(bytes, size, to, error) : -1);
	free(bytes);
	return result;
}

/* With the totals as they stand, it becomes a session that reports can read. */
static int put_earlier_timeline_aside(const char *session_dir, struct op_error *error)
{
	int current = open_session_directory(session_dir, CURRENT_SESSION, error), aside, result;
	struct op_error cause;

	if (current < 0)
		return -1;
	if (faccessat(current, OP_TIMELINE_FILE, F_OK, 0))
		return op_close_and_return(current, 0);
	aside = open_session_directory(session_dir, "samples/" EARLIER_SESSION, error);
	if (aside < 0)
		return op_close_and_return(current, -1);
	result = copy_totals(current, aside, &cause);
	if (!result && renameat(current, OP_TIMELINE_FILE, aside, OP_TIMELINE_FILE))
		result = op_fail(&cause, "%s", strerror(errno));
	if (result)
		op_fail(error,
			"cannot keep the earlier timeline in %s/samples/" EARLIER_SESSION ": %s",
			session_dir, cause.text);
	return op_close_and_return(current, op_close_and_return(aside, result));
}

static void seal_and_note_gaps(struct tally *tally)
{
	struct op_timeline_writer *timeline = &tally->timeline;

	op_timeline_seal(timeline, &tally->session);
	if (timeline->is_full)
		op_session_add_note(
			&tally->session,
			"the timeline reached --timeline-limit, and lacks later samples; the totals have them all");
	else if (timeline->dropped_until_ns)
		op_session_add_note(
			&tally->session,
			"the timeline lacks some samples, as it could not be saved in time; the totals have them all");
}

int save_with_timeline(struct timeline_files *files, struct tally *tally, struct op_error *error)
{
	bool keeps_all = tally->is_timed && !tally->options->timeline_seconds;
	struct op_session *session = &tally->session;
	size_t nr_lasting_notes = session->nr_notes;
	int result;

	if (!files->owns_timeline && (keeps_all || !tally_is_empty(tally))) {
		if (put_earlier_timeline_aside(tally->options->session_dir, error))
			return -1;
		files->owns_timeline = true;
	}
	tally_complete_names(tally);
	if (keeps_all)
		seal_and_note_gaps(tally);
	result = save_tally(tally, error);
	/* Those were about this save's samples, and the next may go to another session. */
	while (session->nr_notes > nr_lasting_notes)
		free(session->notes[--session->nr_notes]);
	files->has_saved |= !result;
	if (result || !keeps_all)
		return result;
	tally->timeline.dropped_until_ns = 0;
	return tally->timeline.sealed.first ? store_segments(tally, error) : 0;
}

void notice_new_session(struct timeline_files *files, struct tally *tally)
{
	const struct options *options = tally->options;
	char *path = op_format("%s/" CURRENT_SESSION "/" OP_SESSION_FILE, options->session_dir);
	bool is_gone = files->has_saved && access(path, F_OK) && errno == ENOENT;

	free(path);
	if (!is_gone)
		return;
	files->has_saved = false;
	files->snapshot_bytes = 0;
	ledger_date_afresh(&tally->ledger, &tally->session.run);
	if (!options->timeline_seconds)
		op_timeline_renew(&tally->timeline, options->timeline_limit);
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
	bool reserved = !strcmp(wanted, "current") || !strcmp(wanted, "previous") ||
			!strcmp(wanted, EARLIER_SESSION);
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

static void describe_snapshot(struct op_session *session, const struct tally *tally,
			      uint64_t since_ns)
{
	op_session_count_intervals(session, since_ns, UINT64_MAX);
	if (tally->timeline.dropped_until_ns && tally->timeline.dropped_until_ns == since_ns)
		op_session_add_note(
			session,
			"this snapshot is shorter than was asked for, for want of memory. Raise --memory-limit");
}

/* Or its name would be taken when the user tries again. */
static void remove_snapshot(int directory, const char *name)
{
	int samples = open_directory(directory, "..", false);

	unlinkat(directory, OP_TIMELINE_FILE, 0);
	if (samples >= 0)
		op_close_and_return(samples, unlinkat(samples, name, AT_REMOVEDIR));
}

static int write_snapshot(struct timeline_files *files, const struct options *options,
			  const struct op_session *session, const uint8_t *timeline,
			  size_t timeline_size, struct op_error *error)
{
	size_t size;
	uint8_t *totals = op_session_encode(session, &size);
	uint64_t written = files->snapshot_bytes + size + timeline_size + SNAPSHOT_OVERHEAD;
	int directory = -1, fd, result = -1;
	char name[NAME_MAX];

	if (written > options->timeline_limit)
		op_fail(error, "this session's snapshots would pass --timeline-limit");
	else
		directory =
			make_session_directory(options->session_dir, files->wanted, name, error);
	if (directory >= 0) {
		/* The totals come last, as their file is the sign that a session is there. */
		fd = open_timeline(directory);
		if (fd < 0 || op_close_and_return(fd, append_durably(fd, timeline, timeline_size)))
			op_fail(error, "%s", strerror(errno));
		else
			result = op_session_store(totals, size, directory, error);
		if (result)
			remove_snapshot(directory, name);
		close(directory);
	}
	if (!result) {
		files->snapshot_bytes = written;
		log_line("saved the snapshot %s", name);
	}
	free(totals);
	return result;
}

static uint64_t seconds_before(uint64_t ns, uint64_t seconds)
{
	return ns > seconds * OP_NS_A_SECOND ? ns - seconds * OP_NS_A_SECOND : 0;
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
		describe_snapshot(&session, tally, since_ns);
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
	/* The latest entry, not the clock: a snapshot may have been asked for while we were behind. */
	uint64_t latest_ns = tally->timeline.next.tick << TICK_SHIFT;

	if (!tally->options->timeline_seconds)
		return;
	if (*files->wanted)
		take_snapshot(files, tally);
	op_timeline_drop_before(&tally->timeline,
				seconds_before(latest_ns, tally->options->timeline_seconds + 1));
}
