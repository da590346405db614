/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel stack walk on 32-bit ARM learns from instructions. Interrupts must be off. */
#ifndef OPROFILE_ARCH_ARM_PROLOGUE_H
#define OPROFILE_ARCH_ARM_PROLOGUE_H

/* With frame pointers, the second of these needs the first, but does not include it. */
#include <asm/sections.h>
#include <asm/stacktrace.h>

/* Whether the instruction before @address, which may be any value, is a call in the kernel. */
bool op_arm_follows_call(unsigned long address);

/*
 * Unwind tables describe a function's body, and are wrong in its prologue and epilogue. This
 * moves an interrupted @frame on, as its instructions would, to where they are right. True if
 * that is in its caller, so that frame->pc is now a return address.
 */
bool op_arm_skip_to_body(struct stackframe *frame);

#endif
