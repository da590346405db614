/* SPDX-License-Identifier: GPL-2.0 */
/*
 * SESSION_DIR/spool: closed profiles, named NUMBER-BOOT.op. The numbers rise whatever the clock
 * does. Anyone may take a file away at any time, so nothing is remembered between calls.
 */
#ifndef OPROFILED_SPOOL_H
#define OPROFILED_SPOOL_H

#include "options.h"
#include "session/session.h"

#define SPOOL_DIRECTORY "spool"
/* A smaller change of the clock is not worth writing every file again. */
#define LEAST_CLOCK_STEP_MS 60000

/* Adds a session's bytes as the newest file. Returns its number, or 0 with errno set. */
uint32_t spool_add(const struct options *options, uint64_t boot, const uint8_t *bytes, size_t size,
		   struct op_error *error);

/*
 * Corrects the dates of the newest file of @boot that is numbered below @below, given the date of
 * the boot itself. Files before @first_own are corrected only if their clock had never been set.
 * Returns the file's number; or 0 if there is none, or it is right already.
 */
uint32_t spool_redate(const struct options *options, uint64_t boot, int64_t booted_ms,
		      uint32_t first_own, uint32_t below);

#endif
