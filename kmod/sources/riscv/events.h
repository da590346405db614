/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How RISC-V's events are numbered, for the module and for ocount. With no unit mask, a number is
 * the core's own selector, and 0 is cycles. With one of these, it is a code of the SBI standard.
 */
#ifndef OPROFILE_SOURCES_RISCV_EVENTS_H
#define OPROFILE_SOURCES_RISCV_EVENTS_H

#include "oprofilefs/stream.h"

#define OP_RISCV_GENERAL 0x80
#define OP_RISCV_CACHE 0x81

/* The same event as perf's type and config. The types are HARDWARE, HW_CACHE and RAW. */
static inline uint32_t op_riscv_perf_event(const struct op_stream_event *event, uint64_t *config)
{
	uint32_t code = event->number;

	if (event->unit_mask == OP_RISCV_CACHE) {
		*config = code >> 3 | (code >> 1 & 3) << 8 | (code & 1) << 16;
		return 3;
	}
	*config = event->unit_mask ? code - 1 : code;
	return event->unit_mask || !code ? 0 : 4;
}

#endif
