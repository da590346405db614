// SPDX-License-Identifier: GPL-2.0
/*
 * Copies a Python function's name, file and table of lines when a sample first meets its code.
 * That cannot wait: the code may be freed as soon as the thread runs again.
 */
#include <linux/cred.h>
#include <linux/sizes.h>

#include "sample/python_sampler.h"
#include "sample/python_stack.h"

/* Bounds the time that one sample spends on copying. Later samples copy the rest. */
#define CODE_BYTES_A_SAMPLE SZ_16K

/* Functions of the standard library, whose frames lead to a thread's name or its event loop. */
enum landmark {
	NO_LANDMARK,
	THREAD_START,
	LOOP_ITSELF,
	/* It also runs loops that are not written in Python, such as uvloop. */
	LOOP_RUNNER,
	NR_LANDMARKS
};

/* How their files and names end. */
static const struct {
	const char *file;
	const char *name;
} landmarks[NR_LANDMARKS] = {
	[THREAD_START] = { "/threading.py", "_bootstrap" },
	[LOOP_ITSELF] = { "asyncio/base_events.py", "run_forever" },
	[LOOP_RUNNER] = { "asyncio/runners.py", "Runner.run" },
};

void op_python_forget_code(struct op_python_sampler *python)
{
	memset(&python->explained, 0, sizeof(python->explained));
}

void op_python_forget(void)
{
	struct op_sampler *sampler;

	op_for_each_sampler(sampler) {
		if (sampler->python)
			op_python_forget_code(sampler->python);
	}
}

static bool ends_with(const u8 *text, size_t size, const char *end)
{
	size_t length = strlen(end);

	return size >= length && !memcmp(text + size - length, end, length);
}

static enum landmark landmark_of(const struct op_code_record *record)
{
	enum landmark landmark = NR_LANDMARKS - 1;

	while (landmark &&
	       !(ends_with(record->bytes, record->name_size, landmarks[landmark].name) &&
		 ends_with(record->bytes + record->name_size, record->file_size,
			   landmarks[landmark].file)))
		landmark--;
	return landmark;
}

/*
 * A landmark is kept in the set of explained code under a tagged cookie. The lookup of its plain
 * cookie then always misses and comes here, so ordinary frames need no test for landmarks.
 */
static u64 tagged(u64 cookie, enum landmark landmark)
{
	return cookie ^ (u64)landmark << 32;
}

/* Writes the record of @code to the ring. Gives its landmark, or NR_LANDMARKS on failure. */
static enum landmark explain_code(struct op_python_sampler *python, u64 cookie, unsigned long code)
{
	const struct op_interpreter *interpreter = python->process->interpreter;
	const struct op_python_layout *layout = &interpreter->layout;
	struct op_code_record *record = op_python_reserve(python);
	struct op_python_memory *memory = &python->memory;
	enum landmark landmark;
	u64 *user;
	u8 *at;

	if (!record || python->code_bytes > CODE_BYTES_A_SAMPLE) {
		python->gap = OP_GAP_NO_ROOM;
		return NR_LANDMARKS;
	}
	*record = (struct op_code_record){
		.cookie = cookie,
		.image = python->process->image,
		.evaluator = interpreter->evaluator,
		.evaluator_size = interpreter->evaluator_size,
		.first_line = op_python_u32(memory, code + layout->code_first_line),
		.dialect = layout->dialect,
	};
	at = record->bytes;
	record->name_size = op_python_copy_text(memory, at, OP_MAX_CODE_TEXT,
						op_python_word(memory, code + layout->code_name),
						&record->name_width);
	at += record->name_size;
	record->file_size = op_python_copy_text(memory, at, OP_MAX_CODE_TEXT,
						op_python_word(memory, code + layout->code_file),
						&record->file_width);
	at += record->file_size;
	if (memory->failed)
		return NR_LANDMARKS;
	/* A table that is paged out costs the lines alone. */
	record->lines_size = op_python_copy_bytes(
		memory, at, (u8 *)record + OP_MAX_CODE_RECORD - sizeof(u64) - at,
		op_python_word(memory, code + layout->code_lines));
	op_python_forget_failure(memory);
	at += record->lines_size;
	user = (void *)record + op_code_user_at(record);
	memset(at, 0, (u8 *)user - at);
	*user = __kuid_val(task_uid(memory->space->task));
	at = (u8 *)(user + 1);
	landmark = landmark_of(record);
	python->code_bytes += at - (u8 *)record;
	op_python_commit(python, &record->head, OP_RECORD_CODE, at);
	op_cookie_set_add(&python->explained, tagged(cookie, landmark));
	return landmark;
}

bool op_meet_python_code(struct op_python_sampler *python, u64 cookie, unsigned long code,
			 unsigned long frame)
{
	enum landmark landmark = NR_LANDMARKS - 1;

	while (landmark && !op_cookie_set_has(&python->explained, tagged(cookie, landmark)))
		landmark--;
	if (!landmark)
		landmark = explain_code(python, cookie, code);
	if (landmark == THREAD_START) {
		python->thread_frame = frame;
	} else if ((landmark == LOOP_ITSELF || landmark == LOOP_RUNNER) && !python->loop_frame) {
		python->loop_frame = frame;
		python->loop.is_runner = landmark == LOOP_RUNNER;
		python->nr_task_frames = python->nr_to_coroutine;
	}
	return landmark != NR_LANDMARKS;
}
