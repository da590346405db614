# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The parts of "make bench" that run on the arm64 board alone. It follows measuring.sh.
# About 100,000 samples of each workload.
PERIOD=20000

cat >forks <<'FORKS'
#!/bin/sh
i=0
while [ $i -lt "$1" ]; do
	i=$((i + 1))
	echo $i | /bin/cat | /usr/bin/wc -c >/dev/null
done
FORKS
chmod +x forks

perf_symbols() { perf report --stdio -q -g none --no-children --sort symbol 2>/dev/null; }

# compare NAME PERIOD OUR_OPTIONS PERF_OPTIONS COMMAND...
compare() {
	label=$1 count=$2 our_options=$3 perf_options=$4
	shift 4
	bare "$label" "$@"
	ours "$label" "$count" "$our_options" "$@"
	theirs "$label" "$count" "-a $perf_options" "$@"
}

flat() {
	for workload in 'loop 1000' 'orders 6' 'forks 400'; do
		# shellcheck disable=SC2086
		compare "${workload% *}" $PERIOD '' '' ./$workload
		perf_symbols >"/out/${workload% *}.perf.report"
	done
	compare brief 100000 '' '' ./orders 2
}

frame_pointers() {
	compare fp $PERIOD '--callgraph=64 --unwind=fp' -g ./loop 1000
	ours auto $PERIOD --callgraph=64 ./loop 1000
}

tables() {
	# Both copy 8 KB of stack, which is perf's default.
	compare tables 100000 '--callgraph=64 --unwind=tables --stack-copy-size=8192' \
		'--call-graph=dwarf' ./orders 1
	./measure tables.unwinding perf report --stdio --no-children --no-inline >/dev/null 2>&1
	./measure tables.reading perf report --stdio --no-children --no-inline -g none >/dev/null 2>&1
}

slow_down() {
	compare slow 1000000 '' '' ./loop 8000
	bare slow_real ./orders 60
	ours slow_real 1000000 '' ./orders 60
}

pmu_interrupts() { awk '/arm-pmu/ { print $2 }' /proc/interrupts; }
wake_ups() { awk '/ctxt_switches/ { sum += $2 } END { print sum }' "/proc/$(cat "$FS/reader_pid")/status"; }

stopped() {
	opcontrol --transient --start >/dev/null
	./loop 10
	opcontrol --stop >/dev/null
	sleep 1
	interrupts=$(pmu_interrupts) wakes=$(wake_ups)
	./orders 1
	sleep 1300
	result stopped.interrupts $(($(pmu_interrupts) - interrupts))
	result stopped.wakes $(($(wake_ups) - wakes))
	opcontrol --shutdown >/dev/null
}

# The period at which "orders 3" gives 100,000 samples, so that "orders 30" gives a million.
sizes() {
	bare size ./orders 3
	dense=$(awk '$1 == "size.bare" { print int($2 / 100000) }' /out/results)
	ours size "$dense" '' ./orders 3
	theirs size "$dense" '-a -z' ./orders 3
	ours million "$dense" '' ./orders 30
	./measure report.ours opreport -l >/dev/null 2>&1
	theirs million "$dense" -a ./orders 30
	./measure report.perf perf report --stdio >/dev/null 2>&1
}

timeline() {
	bare untimed ./orders 6
	ours untimed $PERIOD --separate=none ./orders 6
	ours timed $PERIOD --timeline ./orders 6
	result timed.bytes "$(wc -c <"${PROFILE%/*}/timeline")"
}

# Ten threads are active. Each figure is what --wall adds to the same run without it.
wall() {
	for idle in 90 990; do
		ours "crowd$idle" 10000000 --callgraph=64 ./waits crowd 10000 $idle
		ours "wall$idle" 10000000 --wall ./waits crowd 10000 $idle
	done
}

threads() { ours threads 100000 '' ./loop 100 4; }

growth() {
	progress growth
	for shape in 'stacks 10000 10' 'stacks10 100000 10' 'images 1000 1000' 'images10 10000 10000'; do
		# shellcheck disable=SC2086
		set -- $shape
		./capture "$2" "$3" 8 >raw
		./measure "$1.daemon" oprofiled --replay raw --session-dir="$1" >/dev/null
		./measure "$1.report" opreport -l --session-dir="$1" >/dev/null 2>&1
	done
}

# profiled NAME ARG...: what 300,000 darts add to a run with one.
profiled() {
	name=$1
	shift
	progress "$name"
	python3 "$@" monte_carlo.py 1 >/dev/null 2>&1
	./measure "$name.few" python3 "$@" monte_carlo.py 1 >/dev/null 2>&1
	./measure "$name.many" python3 "$@" monte_carlo.py 300001 >/dev/null 2>&1
}

python() {
	profiled bare
	profiled sampled -m oprofile
	profiled calls -m oprofile --calls
	profiled cProfile -m cProfile
	profiled lines -m oprofile -l
	profiled kernprof -m kernprof -l
	python3 deep.py 1
	bare deep python3 deep.py 10000000
	ours deep 100000 --python python3 deep.py 10000000
	bare beside sh -c 'python3 deep.py 100000; ./loop 1000'
	ours beside $PERIOD --python=off sh -c 'python3 deep.py 100000; ./loop 1000'
	bare first python3 deep.py 100000
	ours first $PERIOD --python=off python3 deep.py 100000
	ours first_with $PERIOD --python python3 deep.py 100000
	ours beside_with $PERIOD --python sh -c 'python3 deep.py 100000; ./loop 1000'
}

[ ! -e orders ] || ./orders 1
./forks 10
read -r parts <wanted
for part in $parts; do "$part"; done
