# SPDX-License-Identifier: GPL-2.0
# The HTML report, in headless Chromium.

# browse PAGE <SCRIPT: as "run". tests/page/browse has the script's commands.
browse() {
	run "$TOP/tests/page/browse" "$1"
	((status == 0)) || fail "$output"
}

# browse_page COMMAND... <SCRIPT: on the page that COMMAND writes.
browse_page() {
	PAGE=$BATS_TEST_TMPDIR/page.html
	"$@" --format=html -o "$PAGE" 2>/dev/null </dev/null
	browse "$PAGE"
}

browse_known() { browse_page known "$1" opreport; }

# assert_figures: each line of $output is a "print figures()" that the page's last line gives too.
assert_figures() { "$TOP/tests/page/compare" <<<"$output"; }
