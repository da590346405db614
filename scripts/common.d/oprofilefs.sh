# SPDX-License-Identifier: GPL-2.0
# Reading and writing the driver's files, with the shell's builtins alone.
FS=/dev/oprofile

# peek FILE: its first line in $value, which is empty on failure. Not for a numeric sysctl:
# most shells read a byte at a time, and such a file ends after the first read.
peek() {
	value=
	{ read -r value <"$1"; } 2>/dev/null || [ -n "$value" ]
}

poke() { { printf '%s\n' "$2" >"$FS/$1"; } 2>/dev/null; }

# Leaves the pid of the buffer's reader in $value.
has_reader() { peek "$FS/reader_pid" && [ "$value" != 0 ]; }
