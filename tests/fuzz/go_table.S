/* SPDX-License-Identifier: GPL-2.0 */
/* A seed: Go 1.20's table for one function, at the start of the text. */
	.section .go.buildinfo, "a"
	.byte 0
	.section .gopclntab, "a"
table:	.long 0xfffffff1
	.byte 0, 0, 1, __SIZEOF_POINTER__
	.dc.a 1, 1, main, names - table, units - table, files - table, values - table, list - table
names:	.asciz "main.main"
	.balign 4
units:	.long 0
files:	.asciz "main.go"
values:	.byte 0, 2, 4, 32, 12, 0
	.balign 4
list:	.long 0, record - list, 16
record:	.long 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 0
	.section .note.GNU-stack, "", %progbits
