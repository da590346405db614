#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# operf --paused from Python, which is too large a guest for the quick suites.

load ../lib/common

# By image, as a report by symbol names no image when there is only one.
share_of_zlib() {
	report "$1" --fold-python=no |
		awk '/^ *[0-9]/ && /libz\.so/ { sum += $2 } END { print sum + 0 }'
}

@test "a paused run holds only its region, in Python" {
	boot arm64-bare --package python3.11-minimal --add "$TOP/Documentation/examples/region.py" <<-'GUEST'
		set -e
		sed 's/ENABLE.write_text/str/' region.py >whole.py
		operf -d /out/whole python3.11 whole.py
		operf -d /out/region --paused python3.11 region.py
	GUEST
	assert_between "$(share_of_zlib whole)" 1 70
	assert_between "$(share_of_zlib region)" 95 100
}
