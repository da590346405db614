// SPDX-License-Identifier: GPL-2.0
/* python3, with the interpreter in libpython. */
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv)
{
	return Py_BytesMain(argc, argv);
}
