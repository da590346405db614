// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>

#include "driver/oprofilefs.h"
#include "driver/unwind_service.h"
#include "log.h"
#include "machine.h"
#include "unwinder.h"

/* A dump waits for the driver's current pass and for its own, and must return within 10 s. */
#define LIVE_PATIENCE_MS 4000
/* Nothing is lost by waiting in a replay, so there this is for each batch. */
#define REPLAY_PATIENCE_MS 120000

static bool is_live(const struct unwinder *unwinder)
{
	return unwinder->buffer >= 0;
}

static void renew_patience(struct unwinder *unwinder)
{
	unwinder->patience_ms = is_live(unwinder) ? LIVE_PATIENCE_MS : REPLAY_PATIENCE_MS;
}

void unwinder_init(struct unwinder *unwinder, struct tally *tally, int buffer)
{
	*unwinder = (struct unwinder){ .tally = tally, .buffer = buffer };
	renew_patience(unwinder);
}

void unwinder_free(struct unwinder *unwinder)
{
	if (unwinder->process.pid)
		end_unwinder_process(&unwinder->process);
	op_stream_free(&unwinder->answers);
}

static void count_as_cut(struct unwinder *unwinder, const struct op_sample_record *sample,
			 enum op_stack_end end)
{
	/* Not in place: opunwind may still be reading the batch. */
	static union op_sample_buffer cut;

	memcpy(&cut, sample, op_sample_frames_end(sample));
	cut.sample.end = end;
	op_keep_attachments(&cut, sample);
	tally_add_sample(unwinder->tally, &cut.sample);
}

/* Moves past the batch's next sample that is not counted yet, and returns it, or NULL. */
static const struct op_sample_record *settle_next(struct unwinder *unwinder)
{
	while (unwinder->settled < unwinder->filled) {
		const struct op_sample_record *sample =
			(const void *)(unwinder->process.batch + unwinder->settled);

		unwinder->settled += sample->head.size;
		if (sample->head.type == OP_RECORD_SAMPLE && op_sample_copy(sample))
			return sample;
	}
	return NULL;
}

static void cut_unanswered(struct unwinder *unwinder, enum op_stack_end end)
{
	const struct op_sample_record *sample;

	while ((sample = settle_next(unwinder)))
		count_as_cut(unwinder, sample, end);
}

static void go_on_without(struct unwinder *unwinder)
{
	unwinder->tally->leaves_copies = false;
	unwinder->tally->until_check = 0;
	if (is_live(unwinder))
		op_driver_command(unwinder->buffer,
				  (struct op_command){ .type = OP_COMMAND_STOP_COPYING });
}

/* It is not started again: it may have been killed for memory, or by a file that is still there. */
static void give_up(struct unwinder *unwinder)
{
	const char *note = "the unwinder stopped early; later stacks are cut";
	int status;

	cut_unanswered(unwinder, OP_END_NO_UNWINDER);
	status = end_unwinder_process(&unwinder->process);
	if (WIFEXITED(status) && WEXITSTATUS(status) == OP_UNWINDER_OUT_OF_MEMORY)
		note = "the unwinder stopped early, as it needs more memory; later stacks are by frame pointers. Raise --memory-limit";
	else if (is_live(unwinder))
		note = "the unwinder stopped early; later stacks are by frame pointers";
	log_line("%s (%s %d)", note, WIFSIGNALED(status) ? "signal" : "status",
		 WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
	op_session_add_note(&unwinder->tally->session, note);
	unwinder->filled = unwinder->settled = 0;
	unwinder->busy = false;
	unwinder->failed = true;
	go_on_without(unwinder);
}

static void take_answer(struct unwinder *unwinder, const struct op_record *record)
{
	const struct op_service_command *relayed = (const void *)record;

	/* Answers that come after their samples were counted as cut find nothing to settle. */
	if (record->type == OP_RECORD_SAMPLE && settle_next(unwinder)) {
		tally_add_sample(unwinder->tally, (const void *)record);
	} else if (record->type == OP_SERVICE_COMMAND && record->size == sizeof(*relayed)) {
		op_driver_command(unwinder->buffer, relayed->command);
	} else if (record->type == OP_SERVICE_END_OF_ANSWER) {
		cut_unanswered(unwinder, OP_END_NO_UNWINDER);
		unwinder->filled = unwinder->settled = 0;
		unwinder->busy = false;
		unwinder->answered_in_pass = true;
	}
}

int unwinder_answers_fd(const struct unwinder *unwinder)
{
	return unwinder->process.pid ? unwinder->process.answers : -1;
}

void unwinder_take_answers(struct unwinder *unwinder)
{
	ssize_t got = op_stream_fill(&unwinder->answers, unwinder->process.answers);
	bool ended = !got || (got < 0 && errno != EINTR);
	const struct op_record *record;

	while ((record = op_stream_next(&unwinder->answers)))
		take_answer(unwinder, record);
	if (ended || unwinder->answers.failed)
		give_up(unwinder);
}

/* False if patience runs out first, or a ring is so full that samples would be lost. */
static bool await_answer(struct unwinder *unwinder)
{
	while (unwinder->busy) {
		struct pollfd fds[] = { { .fd = unwinder->process.answers, .events = POLLIN },
					{ .fd = unwinder->buffer, .events = POLLPRI } };
		int64_t began = now_ms(), left;

		poll(fds, ARRAY_SIZE(fds), unwinder->patience_ms);
		left = unwinder->patience_ms - (now_ms() - began);
		unwinder->patience_ms = left > 0 ? left : 0;
		if (fds[0].revents)
			unwinder_take_answers(unwinder);
		else if (fds[1].revents || !unwinder->patience_ms)
			return false;
	}
	return true;
}

static void send_batch(struct unwinder *unwinder)
{
	if (unwinder->busy || !unwinder->filled)
		return;
	unwinder->busy = true;
	if (!is_live(unwinder))
		renew_patience(unwinder);
	/* The pipe is empty, so this cannot block. If opunwind is gone, its answers end. */
	op_write_all(unwinder->process.requests, &unwinder->filled, sizeof(unwinder->filled));
}

/* Room for a record of @size at the end of the batch, or NULL. */
static void *extend_batch(struct unwinder *unwinder, size_t size)
{
	if (size > OP_BATCH_BYTES - unwinder->filled)
		return NULL;
	unwinder->filled += size;
	return unwinder->process.batch + unwinder->filled - size;
}

static bool add_record(struct unwinder *unwinder, const struct op_record *record)
{
	void *room = extend_batch(unwinder, record->size);

	return room && memcpy(room, record, record->size);
}

static bool add_image(struct unwinder *unwinder, uint64_t cookie, const struct op_image *image)
{
	size_t size = (sizeof(struct op_image_record) + strlen(image->name) + 8) & ~(size_t)7;
	struct op_image_record *record = extend_batch(unwinder, size);

	if (!record)
		return false;
	*record = (struct op_image_record){ { size, OP_RECORD_IMAGE }, cookie, image->facts };
	strcpy(record->name, image->name);
	return true;
}

/* Images come from the tally, so none has to be queued while opunwind is busy. */
static bool add_new_images(struct unwinder *unwinder)
{
	static const struct op_record forget = { sizeof(forget), OP_SERVICE_FORGET };
	struct tally *tally = unwinder->tally;

	if (unwinder->must_forget && !add_record(unwinder, &forget))
		return false;
	unwinder->must_forget = false;
	for (; tally->first_new_image < tally->session.nr_images; tally->first_new_image++) {
		const struct op_image *image = &tally->session.images[tally->first_new_image];

		if (image->facts.kind != OP_IMAGE_UNKNOWN && image->facts.kind != OP_IMAGE_SCRIPT &&
		    !add_image(unwinder, tally->cookies[tally->first_new_image], image))
			return false;
	}
	return true;
}

static bool add_sample(struct unwinder *unwinder, const struct op_sample_record *sample)
{
	return !unwinder->busy && add_new_images(unwinder) && add_record(unwinder, &sample->head);
}

static void take_sample(struct unwinder *unwinder, const struct op_sample_record *sample)
{
	/* One that is only to be checked is not worth a wait. */
	if (!op_sample_copy(sample)) {
		add_sample(unwinder, sample);
		tally_add_sample(unwinder->tally, sample);
		return;
	}
	while (!add_sample(unwinder, sample)) {
		send_batch(unwinder);
		if (!await_answer(unwinder) || unwinder->failed) {
			count_as_cut(unwinder, sample,
				     unwinder->failed ? OP_END_NO_UNWINDER : OP_END_UNWINDER_BUSY);
			return;
		}
	}
}

static void take_setup(struct unwinder *unwinder, const struct op_setup_record *setup)
{
	if (setup->unwind == OP_UNWIND_FP)
		return;
	if (!start_unwinder_process(&unwinder->process, unwinder->tally->options)) {
		go_on_without(unwinder);
		return;
	}
	op_stream_init(&unwinder->answers);
	unwinder->tally->leaves_copies = true;
	if (is_live(unwinder) && setup->unwind == OP_UNWIND_AUTO)
		unwinder->tally->until_check = OP_CHECKED_ONE_IN;
	/* At once, so that one that cannot run is found out before the daemon says it is ready. */
	add_record(unwinder, &setup->head);
	unwinder_settle(unwinder);
}

static void end_pass(struct unwinder *unwinder, bool completes_dump)
{
	if (completes_dump)
		unwinder_settle(unwinder);
	/* One that has used up our patience gets no more until it answers again. */
	if (unwinder->answered_in_pass)
		renew_patience(unwinder);
	unwinder->answered_in_pass = false;
	send_batch(unwinder);
}

const struct op_record *unwinder_read(struct unwinder *unwinder, struct op_stream_reader *reader)
{
	uint64_t last_dump = unwinder->tally->ledger.now.stats.dump;
	const struct op_record *record;

	while ((record = tally_read(unwinder->tally, reader)) && record->type == OP_RECORD_SAMPLE)
		take_sample(unwinder, (const void *)record);
	if (record && record->type == OP_RECORD_SETUP)
		take_setup(unwinder, (const void *)record);
	else if (record && record->type == OP_RECORD_STATS)
		end_pass(unwinder, unwinder->tally->ledger.now.stats.dump > last_dump);
	return record;
}

void unwinder_settle(struct unwinder *unwinder)
{
	send_batch(unwinder);
	if (!await_answer(unwinder))
		cut_unanswered(unwinder, OP_END_UNWINDER_BUSY);
}

void unwinder_forget_images(struct unwinder *unwinder)
{
	unwinder->must_forget = true;
}
