/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lines of /dev/oprofile/diagnosis. Whoever meets a fault states it as a finding. The
 * caller that knows the consequence gives a verdict, which makes one line of the two.
 * All of this may sleep.
 */
#ifndef OPROFILE_BUFFER_DIAGNOSIS_H
#define OPROFILE_BUFFER_DIAGNOSIS_H

#include <linux/seq_file.h>

enum op_verdict {
	OP_VERDICT_OK,
	OP_VERDICT_WARNING,
	OP_VERDICT_ERROR,
};

void op_diagnosis_clear(void);
/* One line, without newline: what is broken and what would mend it. */
__printf(1, 2) void op_finding(const char *format, ...);
__printf(2, 3) void op_verdict(enum op_verdict verdict, const char *format, ...);

/* Copies the warnings so far into the stream, for reports to repeat. */
int op_diagnosis_post_warnings(void);
void op_show_diagnosis(struct seq_file *out);

#endif
