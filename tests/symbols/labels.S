/* SPDX-License-Identifier: GPL-2.0 */
/* The awkward symbols of assembly code, for arm64. Every piece is 16 bytes long. */
.macro piece
	.rept 4
	nop
	.endr
.endm

.macro function name, binding, bytes
	.\binding \name
	.type \name, %function
	.size \name, \bytes
\name:
.endm

	.text
	.globl first_piece
	function __alias_internal, globl, 16
	function alias, weak, 16
	function a_local, local, 16
first_piece:
	piece
	/* No symbol covers this. */
	piece
	.globl unsized
	.type unsized, %function
unsized:
	piece
	function outer, globl, 64
	piece
loop_label:
	piece
	function inner, local, 16
	piece
	piece
	/* Data among the code brings a $d, and the code after it a $x. */
	function with_data, globl, 32
	.word 1, 2, 3, 4
	piece
