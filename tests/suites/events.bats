#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Event tables, specifications and ophelp. No board is needed.

load ../lib/common

# pretend CPU_TYPE [PMU_INFO_LINE...]: what a loaded driver would say.
pretend() {
	export OPROFILEFS=$BATS_TEST_TMPDIR
	printf %s "$1" >"$OPROFILEFS/cpu_type"
	printf '%s\n' "${@:2}" | sed '/^$/d' >"$OPROFILEFS/pmu_info"
}

# resolves CPU_TYPE SPEC EXPECTED
resolves() { assert_equal "$(ophelp -c "$1" --resolve "$2")" "$3"; }

# refused MESSAGE SPEC...
refused() {
	run -1 ophelp --check-events "${@:2}"
	assert_contains "$output" "$1"
	assert_equal "${#lines[@]}" 1
}

names_of() { loudly ophelp "$@" | sed -n 's/: (counter: all)$//p'; }

@test "a specification is filled out, in any letter case and number base" {
	resolves arm/armv8 cpu_cycles:0x2710 'CPU_CYCLES:10000:0:1:1 17 10000 0 1 1 0'
	resolves arm/armv7-ca9 CPU_CYCLES:010:0:0 'CPU_CYCLES:8:0:0:1 255 8 0 0 1 0'
	resolves i386/arch_perfmon LLC_MISSES:6000 'LLC_MISSES:6000:0x41:1:1 46 6000 65 1 1 0'
	resolves x86-64/family10 L2_CACHE_MISS:500:data:1:0 'L2_CACHE_MISS:500:0x2:1:0 126 500 2 1 0 0'
}

@test "the count may be left out, and perf's names and modes are taken" {
	resolves arm/armv8 cycles 'CPU_CYCLES:100000:0:1:1 17 100000 0 1 1 0'
	resolves arm/armv7-ca7 cpu-cycles:u 'CPU_CYCLES:100000:0:0:1 255 100000 0 0 1 0'
	resolves arm/armv8 L1-dcache-load-misses:500:k 'L1D_CACHE_REFILL:500:0:1:0 3 500 0 1 0 0'
	resolves i386/arch_perfmon cache-misses 'LLC_MISSES:100000:0x41:1:1 46 100000 65 1 1 0'
	resolves x86-64/zen branches 'RETIRED_BRANCH_INSTRUCTIONS:100000:0:1:1 194 100000 0 1 1 0'
	local type
	for type in $(ophelp --list-cpu-types | awk '$1 != "timer" { print $1 }'); do
		ophelp -c "$type" -e cycles instructions branches branch-misses cache-{references,misses}
	done
}

@test "a name of perf's goes to an event that the core implements" {
	assert_equal "$(ophelp -c arm/armv7-ca15 branches)" $((0x76))
	assert_equal "$(ophelp -c arm/armv8-ca53 branches)" $((0x21))
	pretend arm/armv8-ca53 'cpus=0-3 type=arm/armv8-ca53 counters=7 absent=0x21'
	assert_equal "$(ophelp branches)" $((0x0c))
}

@test "ARMv7 cores are not offered events that they lack" {
	pretend arm/armv7-ca15
	refused 'not implemented by the ARM Cortex-A15' DREAD:1000
	assert_equal "$(names_of | grep -cE '^(LD|ST|PC_WRITE|BR_IMMED|BR_RETURN|UNALIGNED_LDST)_RETIRED')" 0
	pretend arm/armv7-ca7 'cpus=0-3 type=arm/armv7-ca7 counters=5 absent=' \
		'cpus=4-7 type=arm/armv7-ca15 counters=7 absent='
	refused 'not implemented by the ARM Cortex-A7' INST_SPEC:1000
	refused 'not implemented by CPUs 4-7 (arm/armv7-ca15)' LD_RETIRED:1000
}

@test "each Armv8 core has the part number, and events of its own, that the kernel's tables give" {
	local tables checked=0 implementer part type directory
	tables=$(rig_call kernel_source 6.12)/tools/perf/pmu-events/arch/arm64
	while read -r implementer part type; do
		ophelp -c "$type" -r
		directory=$(grep -i "^0x00000000${implementer}0f${part}0,v1,arm/" "$tables/mapfile.csv" | cut -d, -f3)
		[[ $directory ]] || continue
		names_of -c "$type" | grep -vxFf <(names_of -c arm/armv8) |
			xargs -n 30 ophelp -c "$type" --resolve | sed 's/:[^ ]*//' | cut -d ' ' -f 1,2 |
			python3 "$TOP/tests/lib/events-in-kernel.py" "$tables" "$directory"
		checked=$((checked + 1))
	done < <(sed -n 's/^ARM_CORE(0x\(..\), 0x\(...\), "\(.*\)")/\1 \2 \3/p' "$TOP/kmod/sources/arm/cores.def")
	assert_equal "$checked" 21
}

@test "a raw number gets its name if it has one" {
	resolves arm/armv8 0x08:500 'INST_RETIRED:500:0:1:1 8 500 0 1 1 0'
	resolves arm/armv8 0x4005:500 '0x4005:500:0:1:1 16389 500 0 1 1 0'
	resolves i386/arch_perfmon 0xa3:9:4:1:1:0x4000000 '0xa3:9:0x4:1:1:0x4000000 163 9 4 1 1 67108864'
}

@test "both classic spellings of ARMv7 events have the classic numbers" {
	local number old new
	while read -r number old new; do
		assert_equal "$(ophelp -c arm/armv7 "$old") $(ophelp -c arm/armv7 "$new")" \
			"$((number)) $((number))"
	done <<-'TABLE'
		0x00 PMNC_SW_INCR SW_INCR
		0x01 IFETCH_MISS L1I_CACHE_REFILL
		0x02 ITLB_MISS L1I_TLB_REFILL
		0x03 DCACHE_REFILL L1D_CACHE_REFILL
		0x04 DCACHE_ACCESS L1D_CACHE
		0x05 DTLB_REFILL L1D_TLB_REFILL
		0x06 DREAD LD_RETIRED
		0x07 DWRITE ST_RETIRED
		0x08 INSTR_EXECUTED INST_RETIRED
		0x0a EXC_EXECUTED EXC_RETURN
		0x0b CID_WRITE CID_WRITE_RETIRED
		0x0c PC_WRITE PC_WRITE_RETIRED
		0x0d PC_IMM_BRANCH BR_IMMED_RETIRED
		0x0e PC_PROC_RETURN BR_RETURN_RETIRED
		0x0f UNALIGNED_ACCESS UNALIGNED_LDST_RETIRED
		0x10 PC_BRANCH_MIS_PRED BR_MIS_PRED
		0x12 PC_BRANCH_MIS_USED BR_PRED
	TABLE
}

@test "Armv8 names and numbers are those in the kernel's source" {
	local source name checked=0
	source=$(rig_call kernel_source 6.12)
	for name in $(names_of -c arm/armv8); do
		grep -qiE "PMUV3_PERFCTR_$name\s+$(printf 0x%04x "$(ophelp -c arm/armv8 "$name")")" \
			"$source/include/linux/perf/arm_pmuv3.h" || fail "$name differs"
		checked=$((checked + 1))
	done
	assert_between "$checked" 50 200
}

@test "every CPU type takes each event it lists, and the names that all share" {
	local type types names
	types=$(loudly ophelp --list-cpu-types | awk '$1 != "timer" { print $1 }')
	assert_contains "$types" arm/armv8
	for type in $types; do
		names=$(names_of -c "$type")
		assert_between "$(wc -w <<<"$names")" 2 1000
		assert_equal "$(sort <<<"$names" | uniq -d)" ''
		assert_equal "$(xargs -n 30 ophelp -c "$type" --resolve <<<"$names" | cut -d: -f1)" "$names"
		assert_contains "$(ophelp -c "$type" --resolve CPU_CYCLES:100000)" "$(ophelp -c "$type" -d) "
	done
}

@test "a misspelt event gets a suggestion" {
	pretend arm/armv8
	refused 'No such event "CPU_CYLCES". Did you mean CPU_CYCLES?' CPU_CYLCES:1000
	refused 'Did you mean INST_RETIRED?' instr_retired:1000
	refused 'No such event "ZZZZZZ". ophelp lists' ZZZZZZ:1000
}

@test "a bad field is named in one line" {
	pretend arm/armv8
	local count
	for count in :0 :-5 :1e6 :2147483648 :99999999999999999999; do
		refused 'Invalid count for event' "CPU_CYCLES$count"
	done
	refused 'Invalid unit mask 3' CPU_CYCLES:1000:3
	refused 'KERNEL and USER are each 0 or 1' CPU_CYCLES:1000:0:2
	refused 'neither kernel nor user' CPU_CYCLES:1000:0:0:0
	refused 'Too many fields' CPU_CYCLES:1:0:1:1:0:0
	refused 'at most 127 characters' "$(printf 'A%.0s' {1..200}):1"
	refused 'All events must be distinct.' CPU_CYCLES:1000 0x11:2000
	run -1 ophelp -e $'\e[2J:1'
	assert_lacks "$output" $'\e'
}

@test "there may be more events than counters, up to 32" {
	pretend arm/armv8 'cpus=0-3 type=arm/armv8 counters=3 absent='
	assert_equal "$(ophelp -e CPU_CYCLES:1 1:1 2:1)" '0 1 2'
	assert_equal "$(ophelp -e 1:1 2:1 3:1 4:1)" '0 1 2 3'
	refused 'The limit is 32 events.' {256..288}:1
}

@test "mixed cores: the listing and the error name those that lack an event" {
	pretend arm/armv8-ca53 'cpus=0-3 type=arm/armv8-ca53 counters=7 absent=0x1,0x6' \
		'cpus=4-5 type=arm/armv8-ca57 counters=7 absent=0x1'
	run -0 ophelp
	assert_lacks "$output" L1I_CACHE_REFILL
	assert_contains "$output" 'Loads completed [not on CPUs 0-3]'
	refused 'not implemented by CPUs 0-3 (arm/armv8-ca53)' LD_RETIRED:1000
	refused 'not implemented by CPUs 4-5 (arm/armv8-ca57)' EXT_MEM_REQ:1000
}

@test "timer mode lists nothing, and takes only cycles" {
	pretend timer
	assert_equal "$(ophelp)" 'Using timer interrupt.'
	ophelp -e CPU_CYCLES:1000
	refused 'You cannot specify any performance counter events' INST_RETIRED:1000
}
