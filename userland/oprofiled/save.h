/* SPDX-License-Identifier: GPL-2.0 */
#ifndef OPROFILED_SAVE_H
#define OPROFILED_SAVE_H

#include "tally.h"

#define CURRENT_SESSION "samples/current"

/* Both of these come after tally_complete_names(). */

/* Adds the tally to @session, and returns its bytes, shrunk to fit the limits. */
uint8_t *merge_tally(struct op_session *session, struct tally *tally, size_t *size);

/*
 * Adds the tally to the session on disk and clears it. On failure, neither has changed,
 * and errno is set. The file is read each time: it may have been reset, or saved by name.
 */
int save_tally(struct tally *tally, struct op_error *error);

/* Fails if there is a session that a save could not add to. May raise the memory limit. */
int check_stored_session(struct options *options, struct op_error *error);

#endif
