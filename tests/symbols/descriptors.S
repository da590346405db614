/* SPDX-License-Identifier: GPL-2.0 */
/* PowerPC ELFv1 functions of 16 bytes each, whose symbols are those of their descriptors. */
	.macro	function name
	.section .opd, "aw"
	.balign	8
	.globl	\name
	.type	\name, @function
\name:	.quad	.L.\name, .TOC.@tocbase, 0
	.text
.L.\name:
	nop
	nop
	nop
	blr
	.size	\name, . - .L.\name
	.endm

	function first
	function second
