#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The x86 counter driver on the register model, with real NMIs. The rig fails the
# run on any "unknown NMI", and the model warns of any bad register access.

load ../lib/common
load ../lib/x86-model

VARIANTS=(intel-v1 intel-v2 intel-v4 amd-legacy amd-core amd-v2)

setup_file() {
	boot_with_model x86 --workload split --timeout 600 <<-'GUEST'
		MODEL=/sys/module/x86_model/parameters
		use() { opcontrol --deinit; rmmod x86_model; insmod x86_model.ko "variant=$1"; } >/dev/null 2>&1
		profile() {
			name=$1
			shift
			step "$name" opcontrol --transient --start --cpu-budget=off --session-dir="/out/$name" "$@"
			cp $MODEL/registers "/out/$name.running"
			./split "$LENGTH" 5
			opcontrol --shutdown >/dev/null
			cp $MODEL/cycles "/out/$name.cycles"
		}

		# This one is meant to be reported, so the rig must not see the report.
		use intel-v4
		opcontrol --transient --start --jitter=off -e CYCLES:2000000000 >/dev/null
		dmesg -c >/out/early.dmesg
		echo 0 >/proc/sys/kernel/printk
		echo stray-nmi >$MODEL/inject && sleep 0.1
		dmesg -c >/out/stray.dmesg
		dmesg -n 4

		LENGTH=450
		for variant in intel-v1 intel-v2 intel-v4 amd-legacy amd-core amd-v2; do
			use $variant
			cp $MODEL/registers "/out/$variant.before"
			profile $variant
			cat /dev/oprofile/active_source /dev/oprofile/interrupt $MODEL/nmis >"/out/$variant.how"
			opcontrol --list-events >"/out/$variant.events"
			cp $MODEL/registers "/out/$variant.after"
		done

		use intel-v4
		echo 1 >$MODEL/perf_acknowledges
		profile acknowledged

		for variant in intel-v4 amd-legacy; do
			use $variant
			cp $MODEL/registers "/out/$variant-count.before"
			opcontrol --init
			cycles=$(cat $MODEL/cycles) nmis=$(cat $MODEL/nmis)
			step "$variant-count" ocount -b -s sleep 10
			printf '%s\n' $(($(cat $MODEL/cycles) - cycles)) $(($(cat $MODEL/nmis) - nmis)) \
				>"/out/$variant-count.model"
			cp $MODEL/registers "/out/$variant-count.after"
		done

		use intel-v6
		step version_6 opcontrol --diagnose
		use intel-v2
		echo firmware-fixed >$MODEL/inject
		step firmware_fixed opcontrol --diagnose

		for variant in intel-v4 amd-core; do
			use $variant
			profile "$variant-two" -e INST_RETIRED:50000 -e CPU_CYCLES:100000
			echo 30000 >$MODEL/latency
			before=$(cat $MODEL/nmis)
			opcontrol --transient --start-daemon --jitter=off -e CYCLES:60000 -e INSTRUCTIONS:30010 >/dev/null
			for n in $(seq 100); do
				echo 1 >/dev/oprofile/enable
				for turn in $(seq $((n % 7))); do :; done
				echo 0 >/dev/oprofile/enable
			done
			echo $(($(cat $MODEL/nmis) - before)) >"/out/$variant.late"
			opcontrol --shutdown >/dev/null
		done

		LENGTH=30
		cp $MODEL/registers /out/crowded.before
		profile crowded -e CYCLES:100000 -e 0x80:900000 -e 0x81:900000 -e 0x7d:900000:7
		cp /dev/oprofile/diagnosis /out/crowded.diagnosis
		cp $MODEL/registers /out/crowded.after
		LENGTH=1
		profile wide -e 0x1c0:90000:0x12:1:0:0x1840000
		use intel-v2
		profile modes -e CYCLES:100000:0:0:1 -e LLC_MISSES:9000:0x41:1:0

		# The kernel keeps reservations only for the registers of the real CPU, an AMD.
		use amd-legacy
		echo reserve >$MODEL/inject
		step reserved opcontrol --diagnose
		echo release >$MODEL/inject
		echo firmware >$MODEL/inject
		step firmware opcontrol --diagnose
		echo firmware >$MODEL/inject

		opcontrol --transient --start -e CYCLES:100000 --session-dir=/out/wiped >/dev/null
		echo wipe >$MODEL/inject
		./split 300
		opcontrol --reset >/dev/null
		./split 300
		opcontrol --deinit
	GUEST
}

in_split() { symbols "$1" -x image:/work/split "${@:2}"; }

# assert_total NAME [SPECIFICATION]: a sample for each 100,000 of the model's cycles,
# but for those of the self-test.
assert_total() {
	local due=$(($(<"$OUT/$1.cycles") / 100000))
	assert_between "$due" 3000 6000
	assert_samples "$(report "$1" "${@:2}" | total_samples)" "$((due - 35))..$due" 1
}

# selects NAME: the event-select registers while it ran, less those that were not enabled.
selects() {
	local value
	for value in $(grep -oE '0x[0-9a-f]+=' "$OUT/$1.running" | tr -d =); do
		if ((value & 1 << 22)); then echo "$value"; else echo -; fi
	done | xargs
}

@test "a plain start gives 60/30/10 by NMI on each kind of PMU" {
	local variant
	for variant in "${VARIANTS[@]}"; do
		assert_equal "$(head -n 2 "$OUT/$variant.how" | xargs)" 'pmu nmi'
		# The self-test takes a few more.
		assert_between "$(tail -n 1 "$OUT/$variant.how")" "$(report "$variant" | total_samples)" 9000
		run -0 in_split "$variant"
		assert_split 50 <<<"$output"
		assert_total "$variant"
	done
}

@test "overflows are served though perf's handler has cleared the status" {
	assert_total acknowledged
}

@test "ocount gives the model's counts, above 2^32 and with no NMI" {
	local variant cycles
	for variant in intel-v4 amd-legacy; do
		load_step "$variant-count"
		cycles=$(head -n 1 "$OUT/$variant-count.model")
		assert_between "$cycles" 9.9e9 10.1e9
		assert_near "$(sed -n 1p <<<"$output" | cut -d , -f 2)" "$cycles" "$cycles * 0.001"
		assert_near "$(sed -n 2p <<<"$output" | cut -d , -f 2)" "$cycles / 2" "$cycles * 0.0005"
		assert_equal "$(tail -n 1 "$OUT/$variant-count.model")" 0
		diff "$OUT/$variant-count".{before,after}
	done
}

@test "every register is left as it was found" {
	local variant
	for variant in "${VARIANTS[@]}"; do
		diff "$OUT/$variant.before" "$OUT/$variant.after"
		run -1 cmp "$OUT/$variant.before" "$OUT/$variant.running"
	done
}

@test "two events at once each get their total and split" {
	local session event
	for session in intel-v4-two amd-core-two; do
		for event in count:50000 count:100000; do
			run -0 in_split "$session" "$event"
			assert_split 50 <<<"$output"
			assert_total "$session" "$event"
		done
	done
}

@test "event, mask, modes and extra bits land where the manuals put them" {
	assert_equal "$(selects modes)" '0x51003c 0x52412e'
	assert_equal "$(selects wide)" '- - - 0x101d612c0 - -'
}

@test "family 15h: events go to counters that can count them, or take turns" {
	assert_equal "$(selects amd-core-two)" '0x5300c0 0x530076 - - - -'
	# Four events want the same three counters.
	load_step crowded
	assert_equal "$status" 0
	assert_contains "$(<"$OUT/crowded.diagnosis")" 'take turns in 2 groups'
	assert_equal "$(<"$OUT/crowded.after")" "$(<"$OUT/crowded.before")"
}

@test "events that CPUID denies are not listed" {
	assert_equal "$(grep -c '(counter: all' "$OUT/intel-v4.events")" 7
	assert_equal "$(grep -c '(counter: all' "$OUT/intel-v2.events")" 5
	assert_lacks "$(<"$OUT/intel-v2.events")" BR_MISS_PRED_RETIRED
}

@test "another's NMI is not claimed, and our own late ones are" {
	assert_equal "$(grep -c 'unknown reason' "$OUT/stray.dmesg")" 1
	run -1 grep -E '\] WARNING:|unknown reason' "$OUT/early.dmesg"
	assert_between "$(<"$OUT/intel-v4.late")" 20 100000
	assert_between "$(<"$OUT/amd-core.late")" 20 100000
}

@test "counters in another's use are left alone, and the cause is named" {
	load_step reserved
	assert_contains "$output" 'sysctl kernel.nmi_watchdog=0'
	assert_contains "$output" 'active_source: timer'
	load_step firmware
	assert_contains "$output" 'counter 1 of CPU 0 is in use'
	load_step firmware_fixed
	assert_contains "$output" 'a fixed counter of CPU 0 is in use'
	load_step version_6
	assert_contains "$output" 'cannot keep perf off the counters'
}

@test "sampling comes back after the registers are wiped" {
	assert_samples "$(in_split wiped | total_samples)" 2860..2930 1
}
