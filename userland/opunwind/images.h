/* SPDX-License-Identifier: GPL-2.0 */
/* The images that a stream's cookies stand for, and which of them the module may walk through. */
#ifndef OPUNWIND_IMAGES_H
#define OPUNWIND_IMAGES_H

#include "unwind/code.h"

/* Whether an image is on the module's frame-pointer allowlist. */
enum fp_verdict {
	FP_UNDECIDED,
	FP_ALLOWED,
	FP_FORBIDDEN,
};

struct image {
	/* First, so that an op_code of ours leads to its image. */
	struct op_code code;
	struct op_image recorded;
	uint64_t cookie;
	enum fp_verdict fp;
	bool is_python;
	/* The samples that showed it, and the number of the last one. */
	unsigned int nr_samples;
	uint64_t last_sample;
	/* Grows with each frame that had no record, and shrinks with each sample. */
	unsigned int doubt;
	/* Since the last images_tidy(). */
	bool is_in_use;
};

struct images {
	struct op_search search;
	/* Changes the module's frame-pointer allowlist; NULL when there is none to change. */
	void (*send_command)(enum op_command_type type, uint64_t cookie);
	bool live;
	/* We are a 32-bit program on a 64-bit kernel. */
	bool compat;
	/* Counts the samples that were examined. */
	uint64_t sample_number;
	struct image **items;
	size_t count;
	struct op_index index;
	/* For a cookie that nothing has explained. */
	struct image *unknown;
};

void images_init(struct images *images);
void images_free(struct images *images);
void images_forget(struct images *images);
void images_add(struct images *images, const struct op_image_record *record);
/* Never NULL. */
struct image *images_find(struct images *images, uint64_t cookie);

/* These tell what the sample under examination showed: a frame, or one that has no record. */
void images_observe(struct images *images, struct image *image, const struct op_site *site);
void images_blame(struct images *images, struct image *image);
/* Ages the doubt about an image that is on the allowlist. */
void images_pass(struct images *images, struct image *image);

/* A site is what has been worked out about one address. */
size_t images_count_sites(const struct images *images);
void images_forget_sites(struct images *images);
void images_close_files(struct images *images);

/*
 * Keeps memory bounded. A file is closed if no sample has had it since the last call,
 * so that it can be unmounted. True if some are still open.
 */
bool images_tidy(struct images *images);

#endif
