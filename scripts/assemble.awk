# SPDX-License-Identifier: GPL-2.0
# awk -v version=V -v directory=scripts -f assemble.awk settings.table SCRIPT
#
# Prints SCRIPT as it is installed:
# - Each part takes the place of the line that sources it.
# - A line that names columns of the table, as ROW_KEY or ROW_FILE, is repeated for each row
#   that has all of them. A closing "# if ROW_DAEMON" asks for a column without using it.
# - Comments are left out, as a board's shell would spend time on them.

function fail(message) {
	print message >"/dev/stderr"
	exit 1
}

function emit_for_row(line, row,    column, name) {
	for (column = 1; column <= columns; column++) {
		name = "ROW_" cell[0, column]
		if (cell[row, column] == "-" && index(line, name))
			return
		gsub(name, cell[row, column], line)
	}
	if (line ~ /ROW_/)
		fail("the table has no such column: " line)
	sub(/ # if .*/, "", line)
	print line
}

function emit(line,    row) {
	gsub(/@VERSION@/, version, line)
	if (line ~ /^\t*#( |$)/ && (header_done || line !~ /SPDX/))
		return
	if (line !~ /ROW_/)
		print line
	else
		for (row = 1; row < rows; row++)
			emit_for_row(line, row)
}

BEGIN { rows = 0 }

NR == FNR {
	if ($0 ~ /^(#|$)/)
		next
	count = split($0, cells, / *\| */)
	if (rows && count != columns)
		fail(FILENAME ", line " FNR ": expected " columns " cells")
	columns = count
	for (i = 1; i <= columns; i++)
		cell[rows, i] = cells[i]
	rows++
	next
}

/^\. "\$\{0%\/\*\}\/.*"$/ {
	header_done = 1
	part = directory substr($0, 11, length($0) - 11)
	while ((status = (getline line <part)) > 0)
		emit(line)
	if (status < 0)
		fail("cannot read " part)
	next
}

{ emit($0) }
