#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# RISC-V on a kernel without perf: its counters, and call graphs.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/routers

setup_file() {
	local triple=riscv64-linux-gnu
	build_chain $triple gcc o2 "${NO_TABLES[@]}"
	build_chain $triple gcc os "${NO_TABLES[@]}" -Os
	build_chain $triple gcc fp "${NO_TABLES[@]}" -fno-omit-frame-pointer
	build_router_errands $triple
	boot_router riscv64-bare --workload split --workload known-count --package python3.13-minimal <<-'SCRIPT'
		record split --event=CPU_CYCLES:20000 ./split 250
		step count ocount -e instructions ./known-count 1000
		GRAPH='--event=CPU_CYCLES:100000 --callgraph=64 --cpu-limit=50 --cpu-buffer-size=32768'
		common_work
		record fp "$GRAPH --unwind=fp" ./chain-fp 1200000
		with_python python3.13
	SCRIPT
}

@test "the PMU gives 60/30/10" {
	assert_equal "$(driver split active_source)" pmu
	split_of split | assert_split
	assert_accounted split
}

@test "ocount is within 0.5% of a known count" {
	local count
	count=$(cat "$OUT"/count.{out,err} | awk '$1 == "INST_RETIRED" { gsub(",", ""); print $2 }')
	echo "# $count" >&3
	assert_between "$count" 995000000 1005000000
}

@test "chains are whole with no tables, with or without frame pointers" { judge chains 99 o2 os fp; }
@test "--unwind=fp follows frame records, and gcc's short ones" { TRULY=98 judge fp 95 fp; }
@test "Lua's stacks are whole" { assert_whole lua lua5.4 97; }
@test "system calls, threads, signals and the vDSO" { assert_errands; }
@test "waits have stacks, and a timeline" { assert_waits_have_stacks; }
@test "Python has its frames" { assert_python_frames; }
@test "stripped code has assembly" { assert_assembly lua '*/lua5.4' '\s(sd|ld)\s+ra,'; }
