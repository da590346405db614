# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The start of the script for the MIPS and RISC-V boards. Some follow the host's clock, so each
# piece of work goes on until it has had enough samples.

# The budget is the default, which "record" would turn off.
GRAPH='--callgraph=64 --cpu-budget=auto'
# Enough that starting the program is a small part of each run.
ROUNDS=900000

# for_samples N COMMAND...: runs it again and again.
for_samples() {
	read -r now </dev/oprofile/stats/interrupts
	enough=$((now + $1))
	shift
	while [ "$now" -lt "$enough" ]; do
		"$@" || return
		read -r now </dev/oprofile/stats/interrupts
	done
}

every_chain() {
	for program in chain-*; do for_samples 2400 "./$program" "$ROUNDS"; done
}

every_errand() {
	for_samples 400 ./errands sort 50
	for_samples 400 ./errands thread 600
	for_samples 400 ./errands signal 1000
	for_samples 400 ./errands-clock clock 30000
	for_samples 800 ./kernel-errands calls 50000
}

serve_pages() {
	httpd -f -p 127.0.0.1:8080 -h /work &
	until wget -q -O /dev/null http://127.0.0.1:8080/page 2>/dev/null; do sleep 0.2 && kill -0 $! || return; done
	for_samples 2500 ./kernel-errands pages 100
	kill $!
}

network() {
	seq 300 >page
	ip link set lo up
	for_samples 1000 ./kernel-errands packets 1500 && serve_pages
}

kilobytes() { awk -v name="$1:" '$1 == name { print $2 }' "$2"; }

# With no option, and noting the profiler's memory before it stops.
lua_by_default() {
	opcontrol --init
	kilobytes MemAvailable /proc/meminfo >/out/available
	kilobytes VmallocUsed /proc/meminfo >/out/vmalloc
	# shellcheck disable=SC2016
	step default operf -g -d /out/default sh -c 'lua5.4 strings.lua 24
		for pid in $(pidof oprofiled opunwind); do grep RssAnon /proc/$pid/status; done >/out/memory
		grep VmallocUsed /proc/meminfo >>/out/memory'
}

common_work() {
	lua_by_default
	record chains "$GRAPH" every_chain
	record errands "$GRAPH" every_errand
	record lua "$GRAPH" for_samples 1500 lua5.4 strings.lua 10
	step waits operf --wall=200 --timeline -d /out/waits ./waits shares 300 0
}

# with_python INTERPRETER
with_python() {
	record python "$GRAPH --python=also" for_samples 600 "$1" -S -c '
def leaf():
    return sum(i for i in range(2000))
def middle():
    return [leaf() for _ in range(300)]
middle()'
}
