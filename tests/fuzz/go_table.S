/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Go 1.20's table for one function, main. With IN_MODULE it is Go 1.26's, which leaves
 * the address of the code to the module's data.
 */
#ifdef IN_MODULE
#define TEXT_START 0
	.text
	.globl main
main:	.fill 16
	.section .go.module, "aw"
	.balign 8
	.dc.a table
	.fill 21 * __SIZEOF_POINTER__
	.dc.a main
#else
#define TEXT_START main
#endif
	.section .go.buildinfo, "a"
	.byte 0
	.section .gopclntab, "a"
table:	.long 0xfffffff1
	.byte 0, 0, 1, __SIZEOF_POINTER__
	.dc.a 1, 1, TEXT_START, names - table, units - table, files - table, values - table, list - table
names:	.asciz "main.main"
	.balign 4
units:	.long 0
files:	.asciz "main.go"
values:	.byte 0, 2, 4, 32, 12, 0
	.balign 4
list:	.long 0, record - list, 16
record:	.long 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 0
	.section .note.GNU-stack, "", %progbits
