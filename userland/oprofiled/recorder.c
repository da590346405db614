// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "directory.h"
#include "driver/oprofilefs.h"
#include "installed_pythons.h"
#include "jit_names.h"
#include "labels.h"
#include "log.h"
#include "machine.h"
#include "recorder.h"
#include "save.h"
#include "script_sources.h"

static volatile sig_atomic_t told_to_end, told_to_reopen;

static void on_signal(int number)
{
	if (number == SIGHUP)
		told_to_reopen = 1;
	else
		told_to_end = 1;
}

/* They are let in only while waiting, so none is missed between a check and the wait. */
static void catch_signals(sigset_t *waiting_mask)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGTERM };
	const struct sigaction action = { .sa_handler = on_signal };
	sigset_t caught;

	sigemptyset(waiting_mask);
	sigemptyset(&caught);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		sigaddset(&caught, numbers[i]);
		sigaction(numbers[i], &action, NULL);
	}
	sigprocmask(SIG_BLOCK, &caught, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static void tell_driver(struct recorder *recorder, struct op_command command)
{
	if (op_driver_command(recorder->buffer, command))
		log_line("the driver refused command %" PRIu32 ": %s", command.type,
			 strerror(errno));
}

static void mark_dump_complete(const char *session_dir)
{
	struct op_error error;
	int top = open_session_directory(session_dir, "", &error);
	int current = top < 0 ? -1 : open_directory(top, CURRENT_SESSION, false);

	if (current >= 0) {
		copy_driver_stats(current);
		replace_file(top, "complete_dump", "1\n");
		close(current);
	}
	if (top >= 0)
		close(top);
}

/* Returns 0 or an errno. The samples of a failed save stay, for the next. */
static int save(struct recorder *recorder, bool is_for_user)
{
	struct tally *tally = &recorder->tally;
	uint64_t samples = tally->weight;
	struct op_error error;

	recorder->save_at = 0;
	interpreters_settle(&recorder->interpreters);
	notice_new_session(&recorder->timeline_files, tally);
	tally->session.run.ended = time(NULL);
	if (tally->options->rotate ?
		    rotation_save(&recorder->rotation, &recorder->timeline_files, tally, &error) :
		    save_with_timeline(&recorder->timeline_files, tally, &error)) {
		int cause = errno ? errno : EIO;

		log_line("%s", error.text);
		return cause;
	}
	release_ended_containers();
	if (tally->options->verbose)
		log_line("saved %" PRIu64 " samples", samples);
	if (tally_has_many_images(tally)) {
		tally_forget_old_images(tally);
		unwinder_forget_images(&recorder->unwinder);
		tell_driver(recorder, (struct op_command){ .type = OP_COMMAND_FORGET });
	}
	recorder->asked_for_room = tally_has_many_images(tally);
	/* Those files are for scripts that asked for a dump, and would only wear the flash. */
	if (is_for_user)
		mark_dump_complete(tally->options->session_dir);
	return 0;
}

static void count_own_cost(struct recorder *recorder)
{
	struct op_command command = { .type = OP_COMMAND_READER_COST };

	recorder->tally.ledger.now.cost_ns +=
		own_cost_take(&recorder->cost, recorder->unwinder.process.pid);
	if (own_cost_of_sample(&recorder->cost, &recorder->tally.ledger.now.stats,
			       &command.argument))
		tell_driver(recorder, command);
	cpu_budget_review(&recorder->budget, &recorder->tally);
}

static void on_counts(struct recorder *recorder)
{
	uint64_t dump = recorder->tally.ledger.now.stats.dump;

	count_own_cost(recorder);
	hold_new_maps();
	if (*recorder->timeline_files.wanted)
		unwinder_settle(&recorder->unwinder);
	keep_latest_seconds(&recorder->timeline_files, &recorder->tally);
	if (dump > recorder->answered_dump) {
		struct op_command done = { .type = OP_COMMAND_DUMP_DONE, .argument = dump };

		done.status =
			save(recorder, dump - recorder->answered_dump > recorder->asked_to_rotate);
		recorder->answered_dump = dump;
		recorder->asked_to_rotate = false;
		done.bytes = recorder->tally.saved_bytes;
		tell_driver(recorder, done);
		cpu_budget_charge(&recorder->budget, own_cost_skip(&recorder->cost));
	} else if (!recorder->asked_for_room && (tally_has_many_images(&recorder->tally) ||
						 timeline_wants_save(&recorder->tally))) {
		recorder->asked_for_room = true;
		tell_driver(recorder, (struct op_command){ .type = OP_COMMAND_DUMP });
	}
}

static void on_image(struct recorder *recorder, const struct op_image_record *image)
{
	if (recorder->tally.options->verbose)
		log_line("image %s", image->name);
	if (recorder->tally.options->python != PYTHON_OFF)
		interpreters_consider(&recorder->interpreters, image);
	if (image->facts.kind == OP_IMAGE_ANON)
		hold_container(&image->facts);
}

/* False at the end of the input. */
static bool read_records(struct recorder *recorder)
{
	ssize_t got = op_stream_fill(&recorder->reader, recorder->buffer);
	const struct op_record *record;

	if (got < 0 && errno == EINTR)
		return true;
	while ((record = unwinder_read(&recorder->unwinder, &recorder->reader))) {
		if (record->type == OP_RECORD_STATS)
			on_counts(recorder);
		else if (record->type == OP_RECORD_SNAPSHOT)
			want_snapshot(&recorder->timeline_files, (const void *)record);
		else if (record->type == OP_RECORD_IMAGE)
			on_image(recorder, (const void *)record);
	}
	return got > 0 && !recorder->reader.failed;
}

static void complete_session(struct op_session *session)
{
	add_local_facts(session);
	identify_script_sources(session);
}

int recorder_start(struct recorder *recorder, const struct options *options, int buffer,
		   struct op_error *error)
{
	*recorder = (struct recorder){
		.buffer = buffer, .interpreters = { .buffer = buffer, .tally = &recorder->tally }
	};
	tally_init(&recorder->tally, options);
	recorder->tally.add_local_facts = complete_session;
	op_stream_init(&recorder->reader);
	catch_signals(&recorder->waiting_mask);
	unwinder_init(&recorder->unwinder, &recorder->tally, buffer);
	if (options->python != PYTHON_OFF)
		name_likely_pythons(buffer);
	while (!recorder->tally.ledger.now.stats.head.size) {
		if (!read_records(recorder))
			return op_fail(error, "cannot read the driver: %s",
				       recorder->reader.failed ? recorder->reader.error.text :
								 strerror(errno));
	}
	interpreters_settle(&recorder->interpreters);
	recorder->tally.session.run.started = time(NULL);
	label_run(&recorder->tally.session.run, options);
	if (options->rotate && rotation_start(&recorder->rotation, &recorder->tally, error))
		return -1;
	if (options->python != PYTHON_OFF)
		recorder->tally.session.run.python = options->python == PYTHON_AUTO ?
							     OP_PYTHON_AMONG_NATIVE :
							     OP_PYTHON_FOREMOST;
	/* Starting up is no cost of the samples. */
	own_cost_take(&recorder->cost, recorder->unwinder.process.pid);
	recorder->tally.ledger.now.cost_ns = recorder->cost.untold_ns = 0;
	cpu_budget_start(&recorder->budget, &recorder->tally, buffer);
	return 0;
}

/* Asks for any dump that is due. Returns the milliseconds until the next, or -1 for never. */
static int keep_schedule(struct recorder *recorder)
{
	const struct tally *tally = &recorder->tally;
	time_t interval = tally->options->save_interval, now = now_ms() / 1000;
	uint32_t period = tally->options->rotate;
	int wait_ms = period ? rotation_step(&recorder->rotation, tally) : -1;
	bool rotates = recorder->rotation.is_due && !recorder->asked_to_rotate;

	recorder->asked_to_rotate |= rotates;
	if (rotates || (recorder->save_at && now >= recorder->save_at)) {
		recorder->save_at = 0;
		tell_driver(recorder, (struct op_command){ .type = OP_COMMAND_DUMP });
	}
	if (!recorder->save_at && interval && (!period || period > (uint32_t)interval) &&
	    (tally->ledger.now.stats.enabled || !tally_is_empty(tally)))
		recorder->save_at = now + interval;
	if (recorder->save_at && (wait_ms < 0 || (recorder->save_at - now) * 1000 < wait_ms))
		wait_ms = (recorder->save_at - now) * 1000;
	return wait_ms;
}

/* With nothing to save and no sampling, this sleeps until the driver has something to say. */
static bool wait_for_input(struct recorder *recorder)
{
	struct pollfd inputs[2 + MAX_SEARCHES] = { { .fd = recorder->buffer, .events = POLLIN },
						   { .fd = unwinder_answers_fd(&recorder->unwinder),
						     .events = POLLIN } };
	int wait_ms = keep_schedule(recorder);
	const struct timespec timeout = { wait_ms / 1000, wait_ms % 1000 * 1000000 };

	interpreters_list_fds(&recorder->interpreters, inputs + 2);
	if (ppoll(inputs, ARRAY_SIZE(inputs), wait_ms < 0 ? NULL : &timeout,
		  &recorder->waiting_mask) <= 0)
		return false;
	/* While input keeps coming, ppoll() lets no signal in. */
	ppoll(NULL, 0, &(struct timespec){ 0 }, &recorder->waiting_mask);
	if (inputs[1].revents)
		unwinder_take_answers(&recorder->unwinder);
	interpreters_take_answers(&recorder->interpreters, inputs + 2);
	return inputs[0].revents;
}

static void obey_signals(struct recorder *recorder)
{
	const struct options *options = recorder->tally.options;
	struct op_error error;

	if (told_to_reopen && !options->foreground && open_log(options->session_dir, &error))
		log_line("%s", error.text);
	/* opcontrol sends this after --reset and --save. */
	if (told_to_reopen)
		notice_new_session(&recorder->timeline_files, &recorder->tally);
	told_to_reopen = 0;
	if (told_to_end && !recorder->finishing) {
		recorder->finishing = true;
		tell_driver(recorder, (struct op_command){ .type = OP_COMMAND_FINISH });
	}
}

static void log_totals(const uint64_t *values)
{
	log_line("Nr. samples received: %" PRIu64, values[OP_STAT_RECEIVED]);
	log_line("Nr. samples lost cpu buffer overflow: %" PRIu64, values[OP_STAT_LOST_OVERFLOW]);
	log_line("Nr. samples lost due to no mapping: %" PRIu64, values[OP_STAT_LOST_NO_MAPPING]);
}

int recorder_run(struct recorder *recorder)
{
	int failure;

	do
		obey_signals(recorder);
	while (!wait_for_input(recorder) || read_records(recorder));
	unwinder_settle(&recorder->unwinder);
	unwinder_free(&recorder->unwinder);
	if (recorder->reader.failed)
		log_line("cannot read the driver: %s", recorder->reader.error.text);
	recorder->rotation.is_due = true;
	/* An empty save would bring back a session that was just reset, or saved by name. */
	failure = tally_is_empty(&recorder->tally) ? 0 : save(recorder, true);
	/* The clock may have been set only just now. */
	while (recorder->tally.options->rotate &&
	       !rotation_step(&recorder->rotation, &recorder->tally))
		;
	log_totals(recorder->tally.ledger.now.stats.values);
	return failure || recorder->reader.failed;
}
