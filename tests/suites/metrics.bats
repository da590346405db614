#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Metrics, and the files for compilers, from sessions whose every count is known.

load ../lib/common
load ../lib/programs
load ../lib/page

setup_file() {
	build "$ARM64" "$WORK/shares" shares.c
	counted arm/armv8-ca53 0 <<-'TABLE' | make_session "$WORK/a53"
		CPU_CYCLES 100000 40000 20000 10 10000
		INST_RETIRED 100000 10000 16000 5 12000
		L1D_CACHE_REFILL 10000 5000 160 0 120
		L2D_CACHE_REFILL 10000 4100 0 1 0
		BR_MIS_PRED 10000 0 4800 0 0
		IC_DEP_STALL 100000 1600 400 0 0
		IUTLB_DEP_STALL 100000 400 0 0 0
		OTHER_IQ_DEP_STALL 100000 800 6000 0 0
		LD_DEP_STALL 100000 24000 0 0 0
		ST_DEP_STALL 100000 2000 0 0 0
		AGU_DEP_STALL 100000 1000 0 0 0
		SIMD_DEP_STALL 100000 0 0 0 0
		OTHER_INTERLOCK_STALL 100000 1000 2000 0 1000
	TABLE
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# counted CPU_TYPE CPU <TABLE: a line is an event, its count, its samples in sixty, thirty, ten and main,
# and perhaps its number of turns.
counted() {
	local table name count samples function
	table=$(cat)
	printf '%s\n' "file $WORK/shares" program "counters $1,$2,$(awk '{ print $1 }' <<<"$table" | paste -sd,)"
	while read -r name count samples; do
		echo "event $name $count $(ophelp -c "$1" -u "$name")"
		[[ $name == CPU_C* ]] || echo for-metrics
		read -ra samples <<<"$samples"
		[[ ! ${samples[4]:-} ]] || echo "turns ${samples[4]} 1000000"
		for function in sixty=0 thirty=1 ten=2 main=3; do
			echo "at ${ADDRESSES[${function#*=}]:=$(address_of "$WORK/shares" "${function%=*}")} ${samples[${function#*=}]}"
		done
	done <<<"$table"
}

metrics() { report "$1" --metrics --no-header "${@:2}" 2>/dev/null | tr -s ' '; }

@test "each function has its rates, its split of the cycles and its verdict; few samples give blanks" {
	assert_equal "$(metrics "$WORK/a53" | sed 's/\. Try .*//')" '40000 57.1347 0.25 50.0 41.0 0.0+-0.1 5 70 2+-1 23 sixty
 ^ waits for memory: 41 L2 misses in 1,000 instructions
20000 28.5673 0.80 1.0+-0.3 0.0+-0.1 30.0 2+-1 10 30 58 thirty
 ^ mispredicts branches: 30 branch misses in 1,000 instructions
10000 14.2837 1.20 1.0+-0.3 0.0+-0.1 0.0+-0.1 0+-1 10 0+-1 90 main
 ^ runs freely: 1.20 instructions a cycle, and few misses
10 0.0143 ten'
}

@test "a verdict within noise is not given, and turns add to the noise" {
	local turns
	for turns in 1 4; do
		counted arm/armv8-ca72 0 <<-TABLE | make_session "turns$turns"
			CPU_CYCLES 100000 10000 10000 10000 0
			INST_RETIRED 100000 10000 10000 4000 0
			L2D_CACHE_REFILL 10000 560 580 0 0 $turns
		TABLE
	done
	assert_equal "$(metrics "$PWD/turns1" | grep -o '\^ [^:]*\|[a-z]*$' | grep . | xargs)" \
		'sixty thirty ^ waits for memory ten ^ is slow with few misses'
	assert_lacks "$(metrics "$PWD/turns4")" 'waits for memory'
	assert_contains "$(report "$PWD/turns4" event:L2D_CACHE_REFILL 2>&1)" 'taking turns: counted 1/4 of the time'
}

@test "two kinds of core are never averaged, nor is a run that counted other events" {
	{
		printf '%s\n' 'CPU_CYCLES 100000 40000 0 0 0' 'INST_RETIRED 100000 20000 0 0 0' | counted arm/armv8-ca53 0
		printf '%s\n' 'CPU_CYCLES 100000 10000 0 0 0' 'INST_RETIRED 100000 20000 0 0 0' \
			'BR_MIS_PRED 1000 10000 0 0 0' | counted arm/armv8-ca72 4
		printf '%s\n' counters 'event CPU_CYCLES 100000' "at $(address_of "$WORK/shares" sixty) 90000"
	} | make_session mixed
	assert_equal "$(metrics "$PWD/mixed" | grep sixty)" $'40000 100.000 0.50 sixty\n10000 100.000 2.00 5.0 sixty'
	assert_contains "$(report "$PWD/mixed" --metrics 2>&1)" 'Metrics of the ARM Cortex-A72, such as CPU 4.'
}

@test "each event that --metrics records on a core is in one of its formulas" {
	local type absent wanted event json
	export OPROFILEFS=$PWD
	while read -r type absent wanted; do
		printf %s "$type" >cpu_type
		echo "cpus=0 type=$type counters=7 absent=$([[ $absent == - ]] || seq -s, "$absent" 63)" >pmu_info
		loudly ophelp --metrics >events
		sed 's/$/ 1000 100 0 0 0/' events | counted "$type" 0 | make_session core
		json=$(report "$PWD/core" --format=json 2>/dev/null | tr -d '\n ')
		assert_equal "$type $(grep -oP '"title":"\K[^"]*' <<<"$json" | xargs)" "$type $wanted"
		for event in $(tail -n +3 events); do
			grep -qP "\"formula\":\"[^\"]*\b$event\b" <<<"$json" || fail "$type: $event"
		done
	done <<-'TABLE'
		arm/armv7-ca7 - IPC L1D L2 L1I dTLB iTLB branch
		arm/armv7-ca9 - IPC L1D L1I dTLB iTLB branch front% back% useful%
		arm/armv7-ca15 - IPC L1D L2 L1I dTLB iTLB branch
		arm/armv8-ca35 31 IPC L1D L2 L1I dTLB iTLB branch
		arm/armv8-ca53 31 IPC L1D L2 L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-ca55 57 IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-ca72 31 IPC L1D L2 L1I dTLB iTLB branch
		arm/armv8-ca76 56 IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-ca78 - IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-nn2 - IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-nv1 - IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		arm/armv8-nv2 - IPC L1D L2 LLC L1I dTLB iTLB branch front% back% wasted% useful%
		i386/arch_perfmon - IPC LLC branch
		x86-64/zen - IPC L1D L2 L1I dTLB branch
		perf/generic - IPC LLC branch
	TABLE
}

@test "other reports show cycles alone unless an event is named, and --metrics says what it lacks" {
	assert_equal "$(symbols "$WORK/a53" -i sixty | tr -s ' ')" '40000 57.1347 sixty'
	assert_equal "$(symbols "$WORK/a53" -i thirty event:BR_MIS_PRED | tr -s ' ')" '4800 100.000 thirty'
	shares_script "$WORK/shares" "$WORK/shares" | make_session plain
	run -1 opreport --session-dir=plain --metrics
	assert_contains "$output" 'record it with --metrics'
	run -1 opreport --session-dir="$WORK/a53" --metrics event:CPU_CYCLES,INST_RETIRED
	assert_contains "$output" 'needs every event'
	refuses 'a report of its own' opreport --metrics --lines
}

@test "opannotate has the columns by line, and the page by function" {
	run -0 opannotate --session-dir="$WORK/a53" --source --metrics
	output=$(tr -s ' ' <<<"$output")
	assert_contains "$output" ' * cycles % IPC L1D L2 branch front% back% wasted% useful%'
	grep -E '^ 20000 28.5673 0.80 1.0\+-0.3 0.0\+-0.1 30.0 2\+-1 10 30 58 :' <<<"$output"
	grep -E 'sixty total: .* It waits for memory: 41 L2 misses' <<<"$output"
	browse_page report "$WORK/a53" <<-'SCRIPT'
		print texts("#functions th").slice(4, 8)
		click find("#functions th button", "branch")
		print [...one("#functions tbody tr").cells].slice(4).map(cell => cell.textContent.split(":")[0]).join("|")
	SCRIPT
	assert_equal "$output" '["IPC", "L1D", "L2", "branch"]
0.80|1.0±0.3|0.0±0.1|30.0|2±1|10|30|58|mispredicts branches'
}

@test "a compiler gets the mean of each line's instructions, and a linker and BOLT their own names" {
	cat >small.c <<-'C'
		static inline __attribute__((always_inline)) void inner(void)
		{
			__asm__ volatile("nop; nop; nop; nop");
		}
		static __attribute__((noinline)) void outer(void)
		{
			__asm__ volatile("nop; nop");
			inner();
		}
		int main(void) { outer(); }
	C
	compile() { clang --target=aarch64-linux-gnu -fuse-ld=lld -O2 -Werror small.c "$@"; }
	compile -o small -gline-tables-only -fdebug-info-for-profiling
	printf '%s\n' 'event CPU_CYCLES 1000' "file $PWD/small" program "at $(address_of small outer) 10" \
		"at $(address_of small outer 12) 8" "at $(address_of small main) 1" \
		"file $WORK/shares" "at $(address_of "$WORK/shares" sixty) 50" | make_session session
	report "$PWD/session" --format=llvm-sample -o profile small
	assert_equal "$(sed '/^main/,$d' profile)" $'outer:7000:4500\n 2: 5000\n 4: 0\n 3: inner:2000\n  2: 2000'
	compile -o again -gline-tables-only -fprofile-sample-use=profile
	assert_equal "$(report "$PWD/session" --format=bolt small 2>/dev/null)" \
		$'no_lbr cycles\n1 outer/1 0 10\n1 outer/1 c 8\n1 main 0 1'
	# The program comes before a library that has more samples, with a warning.
	run -0 --separate-stderr opreport --session-dir=session --format=symbol-order
	assert_equal "$output" $'outer\nmain'
	assert_contains "$stderr" "one image, and $PWD/small was taken"
	assert_equal "$(report "$PWD/session" --format=symbol-order shares 2>/dev/null)" sixty
	"$ARM64-strip" --strip-debug small
	run -1 opreport --session-dir=session --format=llvm-sample small
	assert_contains "$output" 'build with -gline-tables-only -fdebug-info-for-profiling'
}
