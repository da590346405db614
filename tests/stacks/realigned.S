/* SPDX-License-Identifier: GPL-2.0 */
/* x86-64 frames whose top is a loaded value plus a constant, as in OpenSSL's assembly. */
	.macro	frame name, length, expression:vararg
	.globl	\name
	.type	\name, @function
\name:	.cfi_startproc
	/* DW_CFA_def_cfa_expression */
	.cfi_escape 0x0f, \length, \expression
	nop
	ret
	.cfi_endproc
	.size	\name, . - \name
	.endm

	/* *(rsp + 24) + 8 */
	frame	loaded, 5, 0x77, 24, 0x06, 0x23, 8
	/* *(rsp + 8 + r9 * 8) + 8 */
	frame	indexed, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8
	/* *(rsp + 40) - 16 */
	frame	lowered, 6, 0x77, 40, 0x06, 0x08, 16, 0x1c
	/* **(rsp + 24), which no rule can hold */
	frame	twice, 4, 0x77, 24, 0x06, 0x06
