/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OP_PAGE_INTERNAL_H
#define OP_PAGE_INTERNAL_H

#include "export/model.h"
#include "export/protobuf.h"

/* frame.c. The members of one JSON object go between the two. */
void op_page_begin(struct op_json *json);
void op_page_end(struct op_json *json);

/* packed.c. Empties @numbers into a string: LEB128, deflated, in base 64. */
void op_write_packed(struct op_json *json, const char *key, struct op_message *numbers);

/* The stack before, so that the next need hold only what differs. */
struct op_stack_packer {
	struct op_message numbers;
	uint32_t frames[OP_MAX_FRAMES + 2];
	size_t length;
};

/* @frames are from the outermost. */
void op_pack_stack(struct op_stack_packer *packer, const uint32_t *frames, size_t length);

/* command.c. The member "subject": what @profile is of, and the words that would load it again. */
void op_write_subject(struct op_json *json, const struct op_profile *profile);
void op_write_shell_word(struct op_json *json, const char *key, const char *word);
/* These empty @words, and free @text. */
void op_write_shell_words(struct op_json *json, const char *key, struct op_words *words);
void op_write_new_text(struct op_json *json, const char *key, char *text);

/* periods.c. The member "periods", if @profile is the sum of several. */
void op_write_periods(struct op_json *json, const struct op_profile *profile);

/* excerpts.c */
struct op_excerpts {
	struct op_strings files;
	struct op_excerpt *items;
	size_t count;
};

/* Returns the number of the line's file. @profile must last until the end. */
uint32_t op_excerpts_add(struct op_excerpts *excerpts, const struct op_profile *profile,
			 uint32_t location, struct op_line line);
/* Writes the member "sources", and frees @excerpts. */
void op_excerpts_finish(struct op_excerpts *excerpts, struct op_json *json);

/* view.c. The warnings on @topic, each with the share that it concerns. */
void op_write_remarks(struct op_json *json, const char *key, const struct op_quality *quality,
		      enum op_topic topic);
/* The members "received", "lost", "throttled" and "warnings". */
void op_write_trust(struct op_json *json, const struct op_quality *quality);
/* One way of loading the profile, as members of an object. */
void op_write_view(struct op_json *json, struct op_model *model, struct op_excerpts *excerpts);

/* moments.c. The member "timeline". @place_of has each trace's place among those written. */
void op_write_moments(struct op_json *json, const struct op_profile *profile,
		      const uint32_t *place_of);

/* waits.c. The members "waits", and "wait_of" with one of those plus one, or 0, for each of @order. */
void op_write_waits(struct op_json *json, const struct op_model *model, const uint32_t *order);

/* losses.c. Members of "timeline", whose times count from @base. */
void op_write_losses(struct op_json *json, const struct op_profile *profile, uint64_t base);

/* instructions.c. The members "routines" and "routine_problem". */
void op_write_instructions(struct op_json *json, const struct op_model *model);

#endif
