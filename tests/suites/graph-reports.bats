#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opreport's call-graph views and opstack, on sessions whose counts are exact.
# shellcheck disable=SC2154

load ../lib/common
load ../lib/programs
load ../lib/known

RULE=-------------------------------------------------------------------------------

# py NAME...: one Python call for each, through the interpreter at anonymous offset 0xN00.
py() {
	local offset
	for offset; do
		printf 'file %s /bin/python\ncall %s\nanon %s\ncall %s\n' "$WORK/known" \
			"$(address_of "$WORK/known" render)" "$process" "$offset"
	done
	echo "file $WORK/known /bin/python"
}

# In two processes: work has 30 samples in the interpreter, 10 in the kernel and 20 in an
# extension; top has 5.
python_samples() {
	local process evaluate
	evaluate=$(address_of "$WORK/known" shade)
	printf 'depth 16\nevent CPU_CYCLES 1000\nkernel 6.1.0\nsymbol 1000 40 clear_page\n'
	printf 'file %s /bin/python\nprogram\n' "$WORK/known"
	for process in 7 8; do
		cat <<-SCRIPT
			anon $process
			symbol 100 20 py::top:/src/tool.py
			symbol 200 20 py::Job.work:/src/tool.py
			$(py 104)
			at $evaluate 5
			$(py 104 204)
			at $evaluate 30
			$(py 104 204)
			call $evaluate
			kernel 6.1.0
			at 1010 10
			$(py 104 204)
			call $evaluate
			file $WORK/known /lib/fast.so
			at $(address_of "$WORK/known" hash) 20
		SCRIPT
	done
}

setup_file() {
	make_known_sessions
	python_samples | make_session "$WORK/python"
	install -D "$WORK/known" "$WORK/python/root/bin/python"
	install -D "$WORK/known" "$WORK/python/root/lib/fast.so"
	printf 'class Job:\r\n  def work(self):\r\n    pass\r\ndef top():\r\n  pass\r\n' |
		install -D /dev/stdin "$WORK/python/root/src/tool.py"
}

# squeezed TOOL ARG...: the plain session's report without titles, and with single spaces.
squeezed() { known plain "$@" -n 2>/dev/null | grep -v -- "$RULE" | sed 's/\(\S\)  */\1 /g'; }

@test "-c has the classic layout, and counts recursion once in a sample" {
	run -0 --separate-stderr known plain opreport -cgf -i shade,main --separate=kernel
	assert_equal "$output" "CPU: ARM Cortex-A9, speed 996 MHz (estimated)
Counted CPU_CYCLES events (some event) with a unit mask of 0x00 (No unit mask) count 1000000
samples  %        linenr info                 image name               symbol name
$RULE
  400      35.7143  /src/known.c:17             /bin/known               shade
  720      64.2857  /src/known.c:25             /bin/known               render
200      20.0000  /src/known.c:17             /bin/known               shade
  500      40.9836  /src/known.c:11             /bin/known               hash
  400      32.7869  /src/known.c:17             /bin/known               shade
  200      16.3934  /src/known.c:17             /bin/known               shade [self]
  120       9.8361  (no location information)   /vmlinux                 clear_page
$RULE
0              0  /src/known.c:37             /bin/known               main
  750      83.3333  /src/known.c:25             /bin/known               render
  150      16.6667  /src/known.c:31             /bin/known               parse
  0              0  /src/known.c:37             /bin/known               main [self]
$RULE"
}

@test "blocks follow --sort, -r and -t" {
	blocks() { squeezed opreport -c "$@" | awk '/^[0-9]/ { printf "%s ", $NF }'; }
	assert_equal "$(blocks)" "hash shade clear_page parse render main "
	assert_equal "$(blocks -r)" "main render parse clear_page shade hash "
	assert_equal "$(blocks --sort=inclusive)" "main shade render hash parse clear_page "
	assert_equal "$(blocks --sort=symbol)" "clear_page hash main parse render shade "
	assert_equal "$(blocks -t 20)" "hash shade render main "
	assert_lacks "$(squeezed opreport -c -t 20)" parse
}

@test "-c takes -a, -w and -%" {
	assert_contains "$(squeezed opreport -ca)" $'\n200 800 20.0000 80.0000 known shade\n'
	assert_contains "$(squeezed opreport -c%)" $'  100 10.0000 known parse\n  500 50.0000 known shade\n600'
	assert_contains "$(squeezed opreport -cw)" \
		"$(printf '\n%08x 600 ' "0x$(address_of "$WORK/known" hash)")"
}

@test "opstack shows each function's own self and child totals" {
	run -0 --separate-stderr known plain opstack -i render
	assert_equal "$output" "  self     %        child    %        app name                 symbol name
  0              0  900      90.0000  known                    main
30        3.0000  720      72.0000  known                    render
  200      20.0000  620      62.0000  known                    shade
$RULE"
}

@test "the tree shows every path, inlined functions and cut stacks" {
	assert_equal "$(known plain opreport --tree -n 2>/dev/null | cut -c 1-4,19-22,62-)" "\
900 0   main
750 30    render
720 200     shade
400 0         shade
400 0           shade
400 0             hash
400 400             mix [inlined]
120 120       clear_page
150 50    parse
100 100     hash
100 0   [stack cut: depth]
100 0     shade
100 100     hash"
}

@test "the tree of callees starts from the leaves, and -t prunes it" {
	assert_equal "$(known plain opreport --tree=callees -n -t 15 -e render,main 2>/dev/null |
		cut -c 1-4,44-)" "\
400 mix [inlined]
400   hash
400     shade
400       shade
400         shade
200 hash
200 shade"
}

@test "rows that -i brings together under one parent are added up" {
	assert_equal "$(known plain opreport --tree=callees -n -i main,render 2>/dev/null | grep -v cut |
		cut -c 1-4,44-)" "\
750 render
750   main
150 main"
}

@test "--callers and --callees give shares of the function's inclusive samples" {
	assert_equal "$(squeezed opreport --callers=hash)" "600 60.0000 known hash
  500 83.3333 known shade
  100 16.6667 known parse"
	assert_equal "$(squeezed opreport --callees=render)" "750 75.0000 known render
  720 96.0000 known shade
  30 4.0000 known render [self]"
	run -1 known plain opreport --callers=has
	assert_contains "$output" 'no stack holds a function called "has"'
}

@test "events are shown side by side" {
	run -0 --separate-stderr known events opreport --callees=main --merge=cpu -n
	assert_contains "$(tr -s ' ' <<<"$output")" " 150 16.6667 10 100.000 known parse"
}

@test "cut stacks are reported with their share, image and remedy" {
	make_session "$WORK/cut" <<-SCRIPT
		$(known_samples)
		cut $END_NO_FRAME_POINTER
		$(frames 'sink = 1' 250)
	SCRIPT
	run -0 --separate-stderr opstack --session-dir="$WORK/cut" --root="$WORK/plain/root"
	assert_contains "$stderr" "350 of 1250 stacks (28.00%) are cut"
	assert_contains "$stderr" "20.00% in /bin/known: a function keeps no frame pointer. Record with opunwind"
	assert_contains "$stderr" "8.00%: they reached the depth limit. Raise opcontrol's --callgraph."
	run -0 known plain opreport -l --sort=inclusive
	assert_contains "$output" "100 of 1000 stacks (10.00%) are cut"
}

@test "a profile without call graphs says so" {
	printf 'event CPU_CYCLES 1000\n%s\n' "$(frames 'sink = 1' 9)" | make_session "$WORK/flat"
	run -0 --separate-stderr opreport --tree -n --session-dir="$WORK/flat" --root="$WORK/plain/root"
	assert_contains "$stderr" "this profile has no call graphs"
	assert_equal "$(tr -s ' ' <<<"$output")" "9 100.000 9 100.000 parse"
}

@test "hostile names stay on one line of plain text" {
	local view
	for view in 'opreport -cgf' 'opreport --tree -gf' 'opreport --callees=shade' 'opstack -gf'; do
		# shellcheck disable=SC2086
		run -0 known hostile $view
		assert_contains "$output" "$HOSTILE_SHOWN"
		assert_equal "$(LC_ALL=C tr -d ' -~\n' <<<"$output")" ""
	done
}

@test "Python functions have their files and lines, and are one in every process" {
	run -0 --separate-stderr known python opreport --callers=Job.work -gn
	assert_equal "$(tr -s ' ' <<<"${lines[1]}")" "120 92.3077 tool.py:2 tool.py Job.work"
	run -0 --separate-stderr known python opreport --format=folded
	assert_contains "$output" "python;render;top (tool.py);render;Job.work (tool.py);shade;clear_page 20"
}

@test "--fold-python charges the interpreter and the kernel to Python, and keeps extensions" {
	run -0 --separate-stderr known python opreport --format=folded --fold-python
	assert_equal "$output" "python;top (tool.py) 10
python;top (tool.py);Job.work (tool.py) 80
python;top (tool.py);Job.work (tool.py);hash 40"
	run -0 known plain opstack --fold-python
	assert_contains "$output" "no stack has a Python function"
}
