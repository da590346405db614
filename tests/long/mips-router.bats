#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A board that is built as a router is: call graphs, and the counters on a register model.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/routers

BUILDS=(o2 os mips16 mixed)

setup_file() {
	local triple=mips-linux-musl
	PATH=$("$TOP/tests/rig/board" mips-router --print sysroot)/bin:$PATH
	build_chain $triple gcc o2 "${NO_TABLES[@]}"
	build_chain $triple gcc os "${NO_TABLES[@]}" -Os
	build_chain $triple gcc mips16 "${NO_TABLES[@]}" -Os -mips16 -minterlink-mips16 -fno-plt
	build_chain $triple gcc mixed "${NO_TABLES[@]}" -mips16 -minterlink-mips16 '-DOTHER_SET=__attribute__((nomips16))'
	build_router_errands $triple -Os -mips16
	boot_router mips-router --test-build mips-model --workload split <<-'SCRIPT'
		insmod "$OPROFILE_KO" timer=1
		common_work
		record network "$GRAPH" network
		record module "$GRAPH" for_samples 400 sh -c 'grep -r "" /dev/oprofile/stats >/dev/null'
		for model in model_74k=0 'model_74k=1 model_shares_timer=1'; do
			name=$([ "$model" = model_74k=0 ] && echo 24K || echo 74K)
			opcontrol --deinit >/dev/null
			load_profiler $model
			cat /dev/oprofile/cpu_type >/out/$name.type
			record $name '--event=CPU_CYCLES:500000 --event=BR_MIS_PRED:10000' ./split 700
			step $name-count ocount -e BR_MIS_PRED,BR_RETIRED ./split 200
		done
	SCRIPT
	# The kernel has no names of its own.
	install -Dt "$(echo "$OUT"/root/lib/modules/*)/build" \
		"$("$TOP/tests/rig/board" mips-router --print kernel)/build/vmlinux"
}

@test "chains are whole as MIPS32, as MIPS16, and with calls between the two" {
	judge chains 99 "${BUILDS[@]}"
}

@test "the stacks of Lua and httpd are whole, with no symbols or section headers" {
	assert_whole lua lua5.4 97
	assert_whole network busybox 97
}

@test "system calls, threads, signals and the vDSO" { assert_errands; }
@test "the network stack leads back to the system call, with no kallsyms" { assert_network_reaches_main; }
@test "waits have stacks, and a timeline" { assert_waits_have_stacks; }

@test "a module's functions are named, and lead back to the system call" {
	report module --format=folded 2>/dev/null | grep -E '^busybox;[^[].*;(sys_read|vfs_read);.*_(read|show)'
}

@test "stripped MIPS16 code has functions and assembly" {
	assert_between "$(report lua --format=folded 2>/dev/null | grep -o '0x[0-9a-f]* .liblua' | sort -u | wc -l)" 10 1000
	assert_assembly lua '*/liblua.so' '\s(save|restore)\s.*ra'
}

@test "call graphs take under an eighth of the memory, and the static unwinder is under 700 KB" {
	local used
	used=$(awk -v before="$(<"$OUT/vmalloc")" '{ sum += $2 } END { print sum - before }' "$OUT/memory")
	echo "# $used KB of $(<"$OUT/available"); the unwinder is $(wc -c <"$OUT/root/usr/bin/opunwind") bytes" >&3
	assert_between "$used" 1 $(($(<"$OUT/available") / 8))
	assert_between "$(wc -c <"$OUT/root/usr/bin/opunwind")" 1 700000
	assert_lacks "$(readelf -lW "$OUT/root/usr/bin/opunwind")" INTERP
}

# In the model, a tenth of the branches are mispredicted. The host's clock runs on between two readings.
@test "the modelled counters sample, on a line of their own and on the timer's, and count" {
	local core
	for core in 24K 74K; do
		assert_equal "$(<"$OUT/$core.type")" "mips/$core"
		assert_equal "$(driver $core active_source)" pmu
		assert_equal "$(symbols $core event:BR_MIS_PRED | awk 'NR == 1 { print $NF }')" sixty
		assert_equal "$(symbols $core event:CPU_CYCLES | awk 'NR == 1 { print $NF }')" sixty
		grep -E '\s(9|10)\.[0-9]+% branch miss rate' "$OUT/$core-count.out"
	done
}
