/* SPDX-License-Identifier: GPL-2.0 */
/* Posts the image records of user code. Runs in the naming worker, and may sleep. */
#ifndef OPROFILE_IMAGES_USER_IMAGES_H
#define OPROFILE_IMAGES_USER_IMAGES_H

#include <linux/fs.h>

/* Names a file, or whatever mm has at the address, or else a process's anonymous code. */
struct op_name_request {
	u64 cookie;
	struct file *file;
	struct mm_struct *mm;
	unsigned long address;
	/* For a file: its modification time when it was sampled. Else the process's start. */
	u64 time_ns;
	pid_t tgid;
	pid_t inner_tgid;
	/* In the same namespace: the process that this is a fork of, or 0. */
	pid_t parent_tgid;
	u64 parent_time_ns;
	uid_t uid;
	bool moved;
};

/* The code that the kernel gives to every process, whose cookies are constants. */
int op_name_fixed_images(void);

/* They return -ESTALE if the image is out of reach. */
int op_name_file(const struct op_name_request *request);
int op_name_anonymous(const struct op_name_request *request);

#endif
