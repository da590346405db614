#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Whatever happens to opunwind, a dump returns in time with every sample and every name.

load ../lib/common
load ../lib/programs
load ../lib/stacks

RUNS=(stopped killed resumed small_ring)

setup_file() {
	build_chain "$ARM64" gcc omit -fomit-frame-pointer
	boot arm64 --tools --workload churn --add "$PROGRAMS:work" <<'GUEST'
set -e
now() { read -r now _ </proc/uptime && echo "${now%.*}${now#*.}"; }
pause() { usleep $((RANDOM % 100000)); }
work() { ./chain-omit 150000 && dd if=/dev/zero of=/dev/null bs=64k count=2000 2>/dev/null; }

# meddle SIGNAL...: sends each to opunwind at a random moment of the work, and then dumps.
meddle() {
	./chain-omit 20000
	opcontrol --dump
	work &
	for signal; do pause && killall "-$signal" opunwind; done
	wait $!
	# The last signal may have come as the work ended. Some 170 samples are sure to follow it.
	./chain-omit 100000
	echo 0 >/dev/oprofile/enable
	began=$(now)
	opcontrol --dump
	echo $(($(now) - began))
	cp -a "/out/$record_name" "/out/$record_name.dumped"
	driver_state >"/out/$record_name.dumped/driver"
}
# The work runs again, in a session of its own, once opunwind has had a moment to catch up.
stop_and_resume() {
	meddle STOP
	killall -CONT opunwind && sleep 1 && opcontrol --reset >/dev/null
	echo 1 >/dev/oprofile/enable && ./chain-omit 200000
}

options='--event=CPU_CYCLES:100000 --callgraph=64 --cpu-limit=50'
record stopped "$options" meddle STOP CONT STOP
record killed "$options" meddle KILL
record resumed "$options" stop_and_resume
record small_ring "$options --cpu-buffer-size=256" meddle STOP

# Only root can read this program.
mkdir -m 700 private && cp chain-omit private/ && chmod 700 private/chain-omit
rights() {
	private/chain-omit 100000
	grep -hE '^(Uid|Gid|CapPrm|NoNewPrivs):' "$(grep -lx opunwind /proc/[0-9]*/comm | sed 's/comm$/status/')"
}
record private "$options" rights

# A container, with a map for all of its anonymous code. Both are gone before the first dump.
cat >boxed <<'BOX'
mount -t tmpfs tmpfs /tmp
./churn 1 &
usleep 200000
echo "$(grep -m 1 libc "/proc/$!/maps" | sed 's/........-.*//')00000000 ffffffff generated" >"/tmp/perf-$!.map"
wait
BOX
record boxed --event=CPU_CYCLES:400000 unshare -m sh boxed
GUEST
}

cut_samples() {
	report "$1" --format=folded 2>/dev/null |
		awk -v mark="[stack cut: $2]" 'index($0, mark) { n += $NF } END { print n + 0 }'
}

@test "with opunwind stopped or killed, a dump returns within ten seconds of the board's clock" {
	for run in "${RUNS[@]}"; do
		load_step "$run"
		assert_equal "$status" 0
		assert_between "$output" 0 1000
	done
}

@test "that dump holds every sample, and none was lost" {
	for run in "${RUNS[@]}"; do
		assert_accounted "$run.dumped"
		assert_equal "$(driver "$run.dumped" sample_stored)" "$(driver "$run.dumped" sample_received)"
	done
}

@test "it names every kernel function, those first sampled after the fault too" {
	for run in "${RUNS[@]}"; do
		run -0 symbols "$run.dumped" --merge=all
		assert_contains "$output" __arch_clear_user
		assert_lacks "$(grep vmlinux <<<"$output")" 'no symbols'
		assert_lacks "$output" 'name was lost'
	done
}

@test "the stacks affected are marked as cut, with the cause, and none is false" {
	for run in "${RUNS[@]}"; do
		judge "$run.dumped" 0 omit
	done
	for run in stopped small_ring; do
		assert_between "$(cut_samples "$run.dumped" unwinder-busy)" 100 100000
	done
	assert_contains "$(warnings killed.dumped)" 'the unwinder stopped early'
}

@test "once a stopped opunwind goes on, stacks are whole again" {
	assert_equal "$(cut_samples resumed unwinder-busy)" 0
	judge resumed 98 omit
}

@test "opunwind has no privilege, and yet unwinds a program that only root can read" {
	assert_equal "$(tail -n 4 "$OUT/private.out" | awk '{ print $2 }' | xargs)" '65533 65533 0000000000000000 1'
	run -0 report private --format=folded --image-path="$OUT/root/work"
	assert_contains "$(grep -v 'stack cut' <<<"$output")" ';main'
}

@test "a container's generated code is named, though it has exited before the dump" {
	assert_samples "$(symbols boxed | samples_of generated)" 40..2500
}
