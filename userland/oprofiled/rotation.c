// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "directory.h"
#include "labels.h"
#include "log.h"
#include "rotation.h"
#include "save.h"
#include "spool.h"

/* So that a new date, or a resume, is noticed within this time. */
#define LONGEST_SLEEP_MS 60000
/* We may be preempted between reading two clocks, which must not move the date back and forth. */
#define CLOCK_JITTER_MS 250

static int64_t read_clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

/* A kernel without sysctl has no ID, and then each daemon counts as a boot. */
static uint64_t identify_boot(void)
{
	char id[40];
	uint64_t random;

	if (read_text(AT_FDCWD, "/proc/sys/kernel/random/boot_id", id, sizeof(id)) > 0)
		return op_hash_text(0, id);
	memcpy(&random, (const uint64_t *)getauxval(AT_RANDOM) + 1, sizeof(random));
	return op_hash_word(0, random) >> 16;
}

static int add_file(struct rotation *rotation, const struct options *options, uint64_t boot,
		    const uint8_t *bytes, size_t size, struct op_error *error)
{
	uint32_t number = spool_add(options, boot, bytes, size, error);

	rotation->first_own = rotation->first_own ?: number;
	return number ? 0 : -1;
}

/* Someone's own recording must be neither sent to a server nor deleted as old. */
static int put_aside(int current, const struct op_run *run, struct op_error *error)
{
	char *name = op_format("../before-rotation-%" PRIu64, run->ended ?: run->started);
	int result = renameat(current, "../current", current, name);

	if (result)
		op_fail(error, "cannot keep the earlier session as %s: %s", name + 3,
			strerror(errno));
	else
		log_line("the earlier session is kept as %s", name + 3);
	free(name);
	return result;
}

/*
 * Moves the session "current" to the spool, if there is one. After a power cut between the two
 * steps the same bytes are spooled again, and readers count them once.
 */
static int close_stored(struct rotation *rotation, const struct options *options,
			struct op_error *error)
{
	int current = open_session_directory(options->session_dir, CURRENT_SESSION, error), fd;
	struct op_session session = { 0 };
	uint8_t *bytes;
	size_t size;
	int result;

	if (current < 0)
		return -1;
	fd = openat(current, OP_SESSION_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return op_close_and_return(current, 0);
	bytes = op_read_whole(fd, &size, error);
	result = op_close_and_return(fd, bytes ? op_session_decode_within(&session,
									  table_budget(options),
									  bytes, size, error) :
						 -1);
	if (!result && !session.run.rotation) {
		result = put_aside(current, &session.run, error);
	} else if (!result) {
		result = add_file(rotation, options, session.run.boot, bytes, size, error);
		if (!result && !unlinkat(current, OP_SESSION_FILE, 0))
			fsync(current);
	}
	op_session_free(&session);
	free(bytes);
	return op_close_and_return(current, result);
}

int rotation_start(struct rotation *rotation, struct tally *tally, struct op_error *error)
{
	const struct options *options = tally->options;
	int spool = open_session_directory(options->session_dir, SPOOL_DIRECTORY, error);

	if (spool < 0 || op_close_and_return(spool, close_stored(rotation, options, error)))
		return -1;
	*rotation = (struct rotation){ .period = time(NULL) / options->rotate };
	tally->session.run.rotation = options->rotate;
	tally->session.run.boot = identify_boot();
	return 0;
}

/* Returns the time now. */
static int64_t follow_clocks(struct rotation *rotation, const struct tally *tally)
{
	const struct ledger *ledger = &tally->ledger;
	int64_t now = read_clock_ms(CLOCK_BOOTTIME), booted = read_clock_ms(CLOCK_REALTIME) - now;
	int64_t step = llabs(booted - rotation->booted_ms);

	if (step >= LEAST_CLOCK_STEP_MS && booted >= OP_EARLIEST_DATE * INT64_C(1000))
		rotation->redated = UINT32_MAX;
	if (step > CLOCK_JITTER_MS)
		rotation->booted_ms = booted;
	if (!rotation->unsaved_since_ms && (ledger->now.stats.enabled || !tally_is_empty(tally)))
		rotation->unsaved_since_ms =
			now -
			(ledger->now.stats.enabled_ns - ledger->at_save.stats.enabled_ns) / 1000000;
	return now;
}

int rotation_step(struct rotation *rotation, const struct tally *tally)
{
	int64_t length = tally->options->rotate * INT64_C(1000);
	int64_t date = follow_clocks(rotation, tally), left;

	date += rotation->booted_ms;
	left = length - date % length;
	rotation->is_due |= date / length != rotation->period;
	rotation->period = date / length;
	if (!rotation->redated)
		return left < LONGEST_SLEEP_MS ? left : LONGEST_SLEEP_MS;
	/* One file at a time, as the rings go on filling. */
	rotation->redated =
		spool_redate(tally->options, tally->session.run.boot, rotation->booted_ms,
			     rotation->first_own, rotation->redated);
	return 0;
}

/* Straight from memory, so that the flash is written once. */
static int close_tally(struct rotation *rotation, struct tally *tally, struct op_error *error)
{
	struct op_session session;
	uint8_t *bytes;
	int result;

	op_session_init(&session);
	tally_complete_names(tally);
	bytes = merge_tally(&session, tally, &tally->saved_bytes);
	op_session_free(&session);
	result = add_file(rotation, tally->options, tally->session.run.boot, bytes,
			  tally->saved_bytes, error);
	free(bytes);
	if (!result)
		tally_clear(tally);
	return result;
}

static bool has_stored_session(const struct options *options)
{
	char *path = op_format("%s/" CURRENT_SESSION "/" OP_SESSION_FILE, options->session_dir);
	bool exists = !access(path, F_OK);

	free(path);
	return exists;
}

int rotation_save(struct rotation *rotation, struct timeline_files *files, struct tally *tally,
		  struct op_error *error)
{
	bool is_sampling = tally->ledger.now.stats.enabled,
	     closes = rotation->is_due || !is_sampling;
	bool is_stored = has_stored_session(tally->options);
	int64_t now = follow_clocks(rotation, tally), started_ms;
	struct op_run *run = &tally->session.run;

	/* After a failure the samples wait for the next period, and make one longer file with it. */
	rotation->is_due = false;
	if (!tally_is_empty(tally)) {
		if (!is_stored)
			rotation->began_ms = rotation->unsaved_since_ms;
		started_ms = rotation->booted_ms + rotation->began_ms;
		run->boot_ms = rotation->began_ms;
		/* A date of 0 would mean that it is not known. */
		run->started = started_ms < 1000 ? 1 : started_ms / 1000;
		run->ended = (rotation->booted_ms + now) / 1000;
		/* A board may get its name from DHCP, after we have started. */
		label_run(run, tally->options);
		if (closes && !is_stored ? close_tally(rotation, tally, error) :
					   save_with_timeline(files, tally, error))
			return -1;
		/* A session that we close is not one that the user has reset. */
		files->has_saved = false;
	}
	rotation->unsaved_since_ms = is_sampling ? now : 0;
	return closes && is_stored ? close_stored(rotation, tally->options, error) : 0;
}
