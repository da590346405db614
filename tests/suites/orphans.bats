#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A profiled process that outlives its parent, on a kernel with no perf or tracepoints.

load ../lib/common
load ../lib/orphans

# Each cat ends when the orphans do, as they hold its pipe.
setup_file() {
	boot arm64-bare --tools --workload split <<'GUEST'
set -e
for name in child later stranger; do cp split $name; done
mkfifo begin go ended
count=100000
profile() { name=$1 && shift && operf -e cycles:$count --top=0 -d "/out/$name" "$@"; }

# operf adopts a command's orphans, so only under --pid must they be remembered.
attach() {
	$3 sh -c "read -r _ <begin; $2; echo >ended; sleep 5" &
	step "$1" profile "$1" -p $! sh -c 'echo >begin; read -r _ <ended'
}

attach running '( (./child 100; ./later 100; :) & sleep 0.02) | cat'

# More processes come and go than are remembered.
attach crowded '( (./child 10; read -r _ <go; ./later 100; :) & sleep 0.05) | cat &
	sleep 0.1; for _ in $(seq 2100); do (:); done; echo >go; wait'

sh -c '(read -r _ <go; sleep 0.02; ./child 100; echo >ended) & wait' &
parent=$!
sh -c '(sleep 0.1; ./stranger 100000) & sleep 0.2' &
sleep 0.05
profile attached -p $parent sh -c "kill $parent; echo >go; read -r _ <ended; sleep 0.2"
killall stranger

# These detach within a period of their birth, so it is rare that a sample finds them first.
count=4000000
in_turn='for _ in 1 2 3 4 5 6 7 8; do ( (sleep 0.01; ./child 100; :) &) | cat; done'
attach leader "$in_turn" setsid
attach follower "./later 100; $in_turn"
GUEST
}

@test "an orphan stays in the profile, and so does a child that it starts later" {
	run -0 report running
	assert_samples "$(samples_of child <<<"$output")" 950..1020 200
	assert_samples "$(samples_of later <<<"$output")" 950..1020 200
}

@test "a sleeping orphan is not forgotten among thousands of short lives" {
	assert_samples "$(report crowded | samples_of later)" 950..1020 200
}

# The stranger may have half of the CPU.
@test "--pid keeps a child that was asleep as the recording began, and takes no other's orphan" {
	run -0 report attached
	assert_samples "$(samples_of child <<<"$output")" 400..1020 200
	assert_lacks "$output" stranger
	assert_lacks "$(warnings attached)" detached
}

@test "--pid keeps the orphans of a session that the process began, unseen as they are" {
	assert_samples "$(report leader | samples_of child)" 190..204 100
	assert_lacks "$(warnings leader)" detached
}

@test "any other orphan that detaches unseen is counted, and a report says so" {
	local detached
	detached=$(warnings follower | sed -n 's/^warning: \([0-9]*\) samples, .* detached unseen.*operf -s.*/\1/p')
	assert_between "$detached" 20 300
	assert_samples $((detached + $(report follower | samples_of child))) 190..210 100
}

@test "a command's daemon is in its profile, however soon it detaches, and no other daemon is" {
	record_daemons arm64-bare
	assert_daemons
}
