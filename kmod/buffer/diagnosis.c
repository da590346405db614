// SPDX-License-Identifier: GPL-2.0
/* The text of /dev/oprofile/diagnosis: how samples are taken, and why not some better way. */
#include <linux/mutex.h>
#include <linux/string.h>

#include "buffer/diagnosis.h"
#include "buffer/metadata.h"

#define MAX_LINES 8
#define LINE_SIZE 512

static const char *const prefixes[] = {
	[OP_VERDICT_OK] = "ok",
	[OP_VERDICT_WARNING] = "warning",
	[OP_VERDICT_ERROR] = "error",
};

static DEFINE_MUTEX(diagnosis_lock);
static char finding[LINE_SIZE - 128];
static unsigned int nr_lines;
static struct {
	enum op_verdict verdict;
	char text[LINE_SIZE];
} lines[MAX_LINES];

void op_diagnosis_clear(void)
{
	mutex_lock(&diagnosis_lock);
	nr_lines = 0;
	finding[0] = '\0';
	mutex_unlock(&diagnosis_lock);
}

void op_finding(const char *format, ...)
{
	va_list arguments;

	mutex_lock(&diagnosis_lock);
	va_start(arguments, format);
	/* The first is kept: other CPUs usually have the same thing to say. */
	if (!finding[0])
		vsnprintf(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	mutex_unlock(&diagnosis_lock);
}

static int post_note(const char *text)
{
	struct op_note_record note = {};

	return op_metadata_post(OP_RECORD_NOTE, &note, sizeof(note), text);
}

void op_verdict(enum op_verdict verdict, const char *format, ...)
{
	va_list arguments;
	size_t length;
	char *text;

	mutex_lock(&diagnosis_lock);
	/* When full, the last line gives way: an error must always be seen. */
	nr_lines = min(nr_lines + 1, (unsigned int)MAX_LINES);
	lines[nr_lines - 1].verdict = verdict;
	text = lines[nr_lines - 1].text;
	va_start(arguments, format);
	length = vscnprintf(text, LINE_SIZE, format, arguments);
	va_end(arguments);
	if (finding[0])
		snprintf(text + length, LINE_SIZE - length, ": %s", finding);
	finding[0] = '\0';
	/* While the buffer is closed this fails, and op_diagnosis_post_warnings() makes up for it. */
	if (verdict == OP_VERDICT_WARNING)
		post_note(text);
	mutex_unlock(&diagnosis_lock);
}

int op_diagnosis_post_warnings(void)
{
	unsigned int i;
	int error = 0;

	mutex_lock(&diagnosis_lock);
	for (i = 0; i < nr_lines && !error; i++) {
		if (lines[i].verdict == OP_VERDICT_WARNING)
			error = post_note(lines[i].text);
	}
	mutex_unlock(&diagnosis_lock);
	return error;
}

void op_show_diagnosis(struct seq_file *out)
{
	unsigned int i;

	mutex_lock(&diagnosis_lock);
	for (i = 0; i < nr_lines; i++)
		seq_printf(out, "%s: %s\n", prefixes[lines[i].verdict], lines[i].text);
	mutex_unlock(&diagnosis_lock);
}
