#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gprof2dot and Graphviz draw a profile from the arm64 board.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/known

CHAIN_EDGES="callback->roomy
descend->descend
descend->library_enter
library_enter->library_inner
library_inner->callback
main->descend
roomy->leaf"

setup_file() {
	command -v micromamba >/dev/null || skip "gprof2dot comes from conda-forge, through micromamba"
	GPROF2DOT=$("$STACKS/fetch" gprof2dot)
	export GPROF2DOT
	make_known_sessions
	build_chain "$ARM64" gcc omit -g -fomit-frame-pointer
	boot_programs arm64 <<<'record chain every_chain'
}

# edges_drawn <SVG: between the chain's functions, each known by a line of its node's label.
edges_drawn() {
	python3 -c '
import re, sys, xml.etree.ElementTree as tree
groups = tree.parse(sys.stdin).findall(".//{*}g[{*}title]")
title = lambda group: group.find("{*}title").text
names = {title(group): name for group in groups for text in group.findall(".//{*}text")
         if group.get("class") == "node" and (name := text.text.split(":")[-1]) in sys.argv[1:]}
for ends in (title(group).split("->") for group in groups if group.get("class") == "edge"):
    if all(end in names for end in ends):
        print(*(names[end] for end in ends), sep="->")' \
		main descend library_enter library_inner callback roomy leaf | LC_ALL=C sort
}

@test "opreport -cgf | gprof2dot -f oprofile | dot -Tsvg draws the known graph" {
	report chain -cgf | python3 "$GPROF2DOT" -f oprofile 2>"$WORK/warnings" | dot -Tsvg >"$WORK/chain.svg"
	assert_equal "$(edges_drawn <"$WORK/chain.svg")" "$CHAIN_EDGES"
	assert_equal "$(<"$WORK/warnings")" ""
}

@test "gprof2dot -f pstats draws it too, as SVG and as PNG" {
	report chain --format=pstats -o "$WORK/chain.pstats"
	python3 "$GPROF2DOT" -f pstats "$WORK/chain.pstats" >"$WORK/chain.dot"
	assert_equal "$(dot -Tsvg "$WORK/chain.dot" | edges_drawn)" "$CHAIN_EDGES"
	dot -Tpng -o "$WORK/chain.png" "$WORK/chain.dot"
	assert_equal "$(head -c 4 "$WORK/chain.png" | tail -c 3)" PNG
}

@test "gprof2dot reads hostile names, and paths with spaces and colons" {
	known hostile opreport -cgf | python3 "$GPROF2DOT" -f oprofile 2>"$WORK/warnings" |
		dot -Tsvg >"$WORK/hostile.svg"
	assert_equal "$(<"$WORK/warnings")" ""
	assert_contains "$(<"$WORK/hostile.svg")" "&lt;script&gt;alert(1)"
	assert_equal "$(grep -c 'class="edge"' "$WORK/hostile.svg")" 7
}
