// SPDX-License-Identifier: GPL-2.0
/* python3, in a program that names PyCode_Type. Linked to libpython, it gets a copy of that type. */
#include <Python.h>

int main(int argc, char **argv)
{
	return PyCode_Type.tp_name ? Py_BytesMain(argc, argv) : 1;
}
