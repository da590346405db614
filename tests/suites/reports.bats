#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opreport's layouts, options and specifications, on sessions whose counts are exact.
# shellcheck disable=SC2154,SC1083

load ../lib/common
load ../lib/programs

# samples SIXTY THIRTY TEN: those of /bin/demo.
samples() {
	cat <<-SCRIPT
		file $WORK/root/bin/demo /bin/demo
		program
		at 10400 $(($1 / 10))
		at 10408 $(($1 - $1 / 10))
		at 10420 $2
		at 10440 $3
	SCRIPT
}

# 1,000 samples: demo has 600, its library 200 and the kernel 50; other has 150.
system() {
	cat <<-SCRIPT
		event CPU_CYCLES 100000
		$(samples 360 180 60)
		file $WORK/root/lib/libspin.so /lib/libspin.so
		at $(address_of "$WORK/root/lib/libspin.so" library_work) 200
		kernel 6.1.0
		symbol 1000 40 clear_page
		at 1010 50
		file $WORK/root/bin/other /bin/other
		program
		at $(address_of "$WORK/root/bin/other" other_work) 150
	SCRIPT
}

setup_file() {
	cd "$WORK" || return
	mkdir -p root/bin root/lib
	# Its functions start at 0x10400, 0x10420 and 0x10440.
	build "$ARM64" root/bin/demo shares.c -static -nostdlib -falign-functions=32 \
		-fno-reorder-functions -fno-toplevel-reorder -fdebug-prefix-map="$SOURCES=/src" \
		-Wl,-Ttext=0x10400,-e,main,--defsym=strtoul=main
	build "$ARM64" root/bin/other shares.c -Dsixty=other_work
	build "$ARM64" root/lib/libspin.so shares.c -shared -fPIC -Dsixty=library_work
	system | make_session system
	{ echo separate 3 && system; } | make_session separated
	{ echo event CPU_CYCLES 100000 && samples 60 30 10; } | make_session one
	{ echo event CPU_CYCLES 100000 && samples 80 0 20; } | make_session one before
	make_session events <<-SCRIPT
		event INST_RETIRED 50000
		$(samples 10 10 80)
		event CPU_CYCLES 100000
		$(samples 60 30 10)
	SCRIPT
	make_session tasks <<-SCRIPT
		separate 12
		event CPU_CYCLES 100000
		task 7 7 0
		$(samples 60 0 0)
		task 7 8 1
		$(samples 0 30 0)
		task 9 9 1
		$(samples 0 0 10)
	SCRIPT
}

setup() { OUT=$WORK && cd "$WORK" || return; }

# shows SESSION_DIR ARG... <EXPECTED: the report, after its CPU and Counted lines.
shows() {
	run -0 --separate-stderr report "$@"
	diff -u - <(grep -vE '^(CPU:|Counted) ' <<<"$output")
}

# names SESSION_DIR ARG...: the functions listed, in order.
names() { report "$1" -ln "${@:2}" | awk '{ print $NF }' | xargs; }

@test "the header names the CPU and the event, and stderr the source" {
	run -0 --separate-stderr report one
	assert_equal "${lines[0]}" "CPU: ARM Cortex-A9, speed 996 MHz (estimated)"
	assert_equal "${lines[1]}" \
		"Counted CPU_CYCLES events (some event) with a unit mask of 0x00 (No unit mask) count 100000"
	assert_equal "$stderr" "Sampled by the PMU, in NMIs."
}

@test "the summary lists images" {
	shows system <<'END'
CPU_CYCLES:100000|
  samples|      %|
------------------
      600 60.0000 demo
      200 20.0000 libspin.so
      150 15.0000 other
       50  5.0000 vmlinux
END
}

@test "a separated summary nests images under their program" {
	shows separated -f <<'END'
CPU_CYCLES:100000|
  samples|      %|
------------------
      850 85.0000 /bin/demo
	CPU_CYCLES:100000|
	  samples|      %|
	------------------
	      600 70.5882 /bin/demo
	      200 23.5294 /lib/libspin.so
	       50  5.8824 /vmlinux
      150 15.0000 /bin/other
END
	assert_contains "$(report separated -n -%)" $'\t      200 20.0000 libspin.so'
	assert_equal "$(report system --separate=kernel)" "$(report separated)"
	assert_equal "$(report separated --merge=lib)" "$(report system)"
}

@test "the symbol table shows image and program only where they tell something" {
	shows system -l -t 18 <<'END'
samples  %        app name                 symbol name
360      36.0000  demo                     sixty
200      20.0000  libspin.so               library_work
180      18.0000  demo                     thirty
END
	shows separated -l -t 20 <<'END'
samples  %        image name               app name                 symbol name
360      36.0000  demo                     demo                     sixty
200      20.0000  libspin.so               demo                     library_work
END
}

@test "addresses, accumulated counts and source lines" {
	shows one -lwagf <<'END'
vma      samples  cum. samples  %        cum. %     linenr info                 symbol name
00010400 60       60            60.0000  60.0000    /src/shares.c:16            sixty
00010420 30       90            30.0000  90.0000    /src/shares.c:21            thirty
00010440 10       100           10.0000  100.000    /src/shares.c:26            ten
END
}

@test "details give each address its share of the function, or of the total" {
	shows one -d -i sixty <<'END'
vma      samples  %        symbol name
00010400 60       60.0000  sixty
  00010400 6        10.0000
  00010408 54       90.0000
END
	assert_contains "$(report one -dg -%)" "  00010408 54       54.0000  shares.c:17"
}

@test "sorting" {
	assert_equal "$(names system)" "sixty library_work thirty other_work ten clear_page"
	assert_equal "$(names system -r)" "clear_page ten other_work thirty library_work sixty"
	assert_equal "$(names system -s symbol)" "clear_page library_work other_work sixty ten thirty"
	assert_equal "$(names system -s image)" "sixty thirty ten library_work other_work clear_page"
	assert_equal "$(names system -s app-name,symbol)" "sixty ten thirty library_work other_work clear_page"
	assert_equal "$(names events event:INST_RETIRED -s vma)" "sixty thirty ten"
	assert_equal "$(names events event:INST_RETIRED -s debug -r)" "ten thirty sixty"
}

@test "including and excluding symbols changes no percentage" {
	assert_equal "$(names system -i ten,clear_page)" "ten clear_page"
	assert_contains "$(report one -l -i typo 2>&1)" "warning: no sampled function passes"
	assert_equal "$(names one -e sixty)" "thirty ten"
	assert_equal "$(report one -l -e sixty | percent_of thirty)" 30
}

@test "specifications select programs and libraries" {
	assert_equal "$(names system /bin/demo)" "sixty thirty ten"
	assert_equal "$(names system root/bin/demo)" "sixty thirty ten"
	assert_equal "$(names system 'lib*.so')" "library_work"
	assert_equal "$(names system image:demo)" "sixty library_work thirty ten clear_page"
	assert_equal "$(names separated demo)" "sixty library_work thirty ten clear_page"
	assert_equal "$(names separated demo -x)" "sixty thirty ten"
	assert_equal "$(names separated lib-image:/lib/*,other)" "library_work other_work"
	assert_equal "$(names system image-exclude:demo)" "other_work"
	assert_equal "$(report system -l /bin/demo | percent_of sixty)" 60
}

@test "events stand side by side, in order of name" {
	shows events -l <<'END'
samples  %        samples  %        symbol name
60       60.0000  10       10.0000  sixty
30       30.0000  10       10.0000  thirty
10       10.0000  80       80.0000  ten
END
	assert_contains "$(report events)" "CPU_CYCLES:100000|INST_RETIRED:5...|"
	assert_equal "$(report events -l count:50000 | samples_of ten)" 80
	assert_equal "$(report events -l event:cpu_cycles | samples_of ten)" 10
}

@test "CPUs, processes and threads stand side by side, one kind at a time" {
	shows tasks -l --merge=tgid <<'END'
Samples on CPU 0
Samples on CPU 1
samples  %        samples  %        symbol name
60       100.000  0              0  sixty
0              0  10       25.0000  ten
0              0  30       75.0000  thirty
END
	assert_contains "$(report tasks --merge=cpu)" "            tid:7|            tid:8|            tid:9|"
	assert_contains "$(report tasks --merge=cpu,tid)" "Processes with a thread group ID of 9"
	assert_equal "$(report tasks -l --merge=all)" "$(report one -l)"
	assert_equal "$(names tasks tid:8)" thirty
	assert_equal "$(names tasks cpu:1 tgid:9)" ten
	refuses "Already displaying results for parameter tid" report tasks
}

@test "saved sessions are read by name or path, and add up" {
	assert_equal "$(report one -l session:before | samples_of sixty)" 80
	assert_equal "$(report system -l session:./one/samples/before | samples_of sixty)" 80
	assert_equal "$(report one -l session:before,current | samples_of sixty)" 140
	assert_equal "$(report one -l session:before,current session-exclude:before | samples_of sixty)" 60
}

@test "a comparison gives the change in each share" {
	shows one -l { session:before } { } <<'END'
samples  %        diff %    symbol name
60       60.0000  -25.0000  sixty
30       30.0000  +++       thirty
10       10.0000  -50.0000  ten
END
	shows one -l -t 40 /bin/demo { } { session:before } <<'END'
samples  %        diff %    symbol name
30       ---      ---       thirty
20       20.0000  +100.000  ten
END
}

@test "./oprofile_data is read when no directory is given" {
	cd "$BATS_TEST_TMPDIR"
	cp -r "$WORK/one" oprofile_data
	run -0 --separate-stderr opreport -l --root="$WORK/root" -o report.txt
	assert_contains "$stderr" "Using $(pwd -P)/oprofile_data/samples/ for samples directory."
	assert_equal "$output" ""
	assert_equal "$(samples_of sixty <report.txt)" 60
}

@test "losses, throttling and fallbacks are stated" {
	make_session lossy <<-SCRIPT
		stat sample_received 400
		stat sample_lost_overflow 300
		stat sample_throttled 40
		note the PMU never interrupts
		event CPU_CYCLES 100000
		$(samples 60 30 10)
	SCRIPT
	run -0 --separate-stderr report lossy -n
	assert_contains "$stderr" "WARNING! The OProfile kernel driver reports sample buffer overflows."
	assert_contains "$stderr" "300 of 400 samples (75.00%) were lost because a buffer was full"
	assert_contains "$stderr" "40 of 400 samples (10.00%) are estimates"
	assert_contains "$stderr" "warning: the PMU never interrupts"
}

# empty_because TEXT LINE...
empty_because() {
	printf '%s\n' "event CPU_CYCLES 100000" "${@:2}" | make_session empty
	refuses "$1" report empty
	assert_contains "$stderr" "opreport error: No sample file found"
}

@test "an empty profile says why it is empty" {
	empty_because "run opcontrol --start"
	empty_because "CPU_CYCLES did not happen 100000 times in the 2.000 seconds" "stat enabled_ns 2000000000"
	empty_because "--image=/bin/typo matched none of 9 samples" "filter /bin/typo" "stat daemon_filtered 9"
	empty_because "9 of 9 samples were lost" "stat sample_received 9" "stat sample_lost_overflow 9"
	empty_because "all 9 samples fell outside" "stat sample_filtered 9"
	refuses "there is no profile in $WORK/nowhere/samples/current" report nowhere
	refuses "opcontrol --save=NAME" report one session:typo
}

@test "a specification that matches nothing says what would" {
	refuses "profile specification too strict ?" report one /bin/typo
	refuses "--separate=cpu" report one cpu:0
	refuses "--separate=thread" report one tid:1
	refuses "no L2D_CACHE samples" report one event:L2D_CACHE
}

@test "a damaged session gives what is intact, and says that it is damaged" {
	local size at partial=0
	size=$(stat -c %s system/samples/current/profile)
	report system -ln | awk '{ print $1, $NF }' >whole
	for ((at = 0; at < size; at += 7)); do
		rm -rf damaged && cp -r system damaged
		printf 'XYZ' | dd of=damaged/samples/current/profile bs=1 seek=$at conv=notrunc status=none
		run --separate-stderr report damaged -ln
		assert_between "$status" 0 1
		[[ $stderr =~ damaged/samples/current.*(damaged|not|version)|is\ damaged ]] || fail "at $at: $stderr"
		((status)) && continue
		partial=$((partial + 1))
		assert_equal "$(grep -v 'no symbols' <<<"$output" | awk '{ print $1, $NF }' | grep -vxFf whole)" ""
	done
	assert_between "$partial" 10 "$size"
}

@test "names cannot act on the terminal" {
	make_session hostile <<-SCRIPT
		event CPU_CYCLES 100000
		anon 7
		program
		symbol 10 10 $(printf 'red\033[31m\377\rend')
		at 10 1
	SCRIPT
	assert_contains "$(report hostile -l)" 'red\x1b[31m\xff\x0dend'
}

@test "a bad option gives one line that names it" {
	refuses 'unknown option "--typo"' report one --typo
	refuses 'unknown option "-Z"' report one -Z
	refuses "--sort needs a value" report one --sort
	refuses 'not "speed"' report one --sort=speed
	refuses 'not "core"' report one --merge=core
	refuses 'from 0 to 100, not "101"' report one -t 101
	refuses "--root: typo: No such file" report one --root=typo
	refuses "--debug-info needs --symbols" report one -g
	refuses "needs --symbols" report one { session:before } { }
	refuses "cannot be combined with --details" report one -cd
	refuses "--merge=lib" report one -x --merge=lib
	refuses "--xml goes with" report one --xml --accumulated
	refuses "a brace is missing" report one -l { session:before }
	refuses 'cpu: takes numbers, not "x"' report one cpu:x
	refuses "cannot write typo/report" report one -n -o typo/report
	refuses "No space left on device" report one -n -o /dev/full
}

@test "each tool's help fits a screen, and its man page has every option in it" {
	local tool option
	for tool in opreport opannotate oparchive opgprof; do
		run -0 "$tool" --help
		assert_between "${#lines[@]}" 5 23
		assert_between "$(wc -L <<<"$output")" 40 80
		while read -r option; do
			assert_contains "$(sed 's/\\-/-/g' "$TOP/Documentation/man/"{"$tool",opreport}.1)" "$option"
		done < <(grep -oE -- '--[a-z-]+' <<<"$output")
	done
}

# FIFOs stand in for oprofilefs, so the session changes exactly between two dumps.
@test "--watch --by=process names the process of each row, and subtracts each one's own samples" {
	tasks() {
		printf '%s\n' 'event CYCLES 1000' 'kernel 6.1.0' program 'symbol 1000 40 copy' \
			'thread 1 nginx nginx' "at 1000 $1" 'thread 2 redis redis' "at 1000 $2" | make_session watched
	}
	cd "$BATS_TEST_TMPDIR" && mkfifo dump dump_wait && echo 1 | tee reader_pid >enable
	(for counts in '100 500' '130 510'; do
		# shellcheck disable=SC2086
		cat dump && tasks $counts && echo 0 >dump_wait
	done) >/dev/null 3>&- &
	OPROFILEFS=$PWD run -0 timeout 60 opreport --session-dir=watched --watch=0.1 --iterations=1 --by=process
	assert_contains "$(tr -s ' ' <<<"$output")" "\
samples % process image name symbol name
30 75.0000 nginx vmlinux copy
10 25.0000 redis vmlinux copy"
}
