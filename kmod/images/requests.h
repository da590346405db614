/* SPDX-License-Identifier: GPL-2.0 */
/* Requests for the names of images, from the sample path to the naming worker. */
#ifndef OPROFILE_IMAGES_REQUESTS_H
#define OPROFILE_IMAGES_REQUESTS_H

#include <linux/fs.h>

#include "state/sampler.h"

int op_requests_init(void);
void op_requests_exit(void);
int op_requests_open(void);
void op_requests_close(void);
/* Waits out any wake-up of the worker that @sampler has queued. */
void op_requests_sync(struct op_sampler *sampler);

/*
 * From the sample path, for a cookie that is not in @sampler's "requested" set. When
 * the queue is full these count a loss, and a later sample asks again.
 */
void op_request_file(struct op_sampler *sampler, u64 cookie, struct file *file);
/* With @moved, for an op_moved_code_cookie(). */
void op_request_program(struct op_sampler *sampler, u64 cookie, struct mm_struct *mm, bool moved);
void op_request_address(struct op_sampler *sampler, u64 cookie, struct mm_struct *mm,
			unsigned long address);
void op_request_anonymous(struct op_sampler *sampler, u64 cookie, struct task_struct *task,
			  unsigned long address);

/* Waits for the names requested so far, but not for long: a filesystem may hang. */
void op_requests_flush(void);
/* Has each image and task named again when it is next sampled. */
void op_requests_forget(void);
/* The sample path looks at a task's program only when it has not seen the task of late. */
void op_forget_tasks(struct op_sampler *sampler);

#endif
