# SPDX-License-Identifier: GPL-2.0
# Prints a script with its parts and its version filled in. Comments are left out: a
# board's shell would spend time on them.

function emit(line) {
	gsub(/@VERSION@/, version, line)
	if (line !~ /^\t*#( |$)/ || (!header_done && line ~ /SPDX/))
		print line
}

/^\. "\$\{0%\/\*\}\/.*"$/ {
	header_done = 1
	part = directory substr($0, 11, length($0) - 11)
	while ((status = (getline line <part)) > 0)
		emit(line)
	if (status < 0) {
		print "cannot read " part >"/dev/stderr"
		exit 1
	}
	next
}

{ emit($0) }
