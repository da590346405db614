# SPDX-License-Identifier: GPL-2.0
# For the suites on what threads wait for, with tests/workloads/blocked.c.

# waits SESSION [ARG...]: the report, with single spaces.
waits() { report "$1" --waits state:all "${@:2}" 2>/dev/null | tr -s ' '; }

# objects SESSION [ARG...]: "SAMPLES OBJECT" for each, the longest wait first.
objects() { waits "$@" -n | sed -n '/^$/,$ s/^\([0-9]*\) [^ ]* [^ ]* [^ ]* /\1 /p'; }

# holders SESSION [ARG...]: "SECONDS THREAD, STATE in PLACE" for each holder of a lock.
holders() { waits "$@" | sed -n 's/^ - \([0-9.]*\) s held by /\1 /p'; }

# assert_awaits SESSION THREAD OBJECT: that is what the thread waited for longest.
assert_awaits() { assert_equal "$2: $(objects "$1" "thread:$2" | sed -n '1s/^[0-9]* //p')" "$2: $3"; }

# assert_objects SESSION: of "blocked objects", run in /tmp. Sockets and locks apart.
assert_objects() {
	assert_awaits "$1" fifo 'pipe /tmp/fi\x1bfo'
	assert_awaits "$1" poller pipe
	assert_awaits "$1" event 'file anon_inode:[eventfd]'
	assert_awaits "$1" flock 'file /tmp/journal.db'
	assert_awaits "$1" parent 'child renamed'
	assert_awaits "$1" joiner 'thread parent'
	assert_awaits "$1" condition 'condition never_signalled'
	assert_awaits "$1" blocked sleep
}

assert_sockets() {
	assert_awaits "$1" listener 'socket TCP on port 4321'
	assert_awaits "$1" server 'socket TCP on port 4321'
	assert_awaits "$1" client 'socket TCP to port 4321'
}

# assert_holder SESSION HOW: the contended lock, its line, and who held it. Waiters have it for an instant too.
assert_holder() {
	local line
	line=$(grep -n 'contended' "$TOP/tests/workloads/blocked.c" | cut -d: -f1)
	assert_awaits "$1" locker 'lock busy_lock'
	assert_contains "$(waits "$1" thread:locker)" "% asleep in take_locks, at blocked.c:$line: lock busy_lock"
	assert_lacks "$(waits "$1")" quiet_lock
	# shellcheck disable=SC2053
	[[ $(holders "$1" thread:locker | head -n 1) == [0-9]*' blocked, '$2 ]] || fail "$(waits "$1" thread:locker)"
}

# assert_kept_locks SESSION: those that the main thread holds throughout, whatever it does.
assert_kept_locks() {
	local kind
	for kind in checked inheriting; do
		assert_awaits "$1" $kind "lock ${kind}_lock"
		assert_equal "$(holders "$1" thread:$kind | awk '{ print $2 }' | sort -u)" blocked,
	done
}

# assert_no_decoy SESSION: of "blocked reuse". Both ways of it must have been seen, for both sleepers.
assert_no_decoy() {
	local flock fifo
	flock=$(report "$1" --waits -n thread:flock state:asleep 2>/dev/null | sed -n '/^$/,$ s/^[0-9].* blocked  *//p' | sort)
	fifo=$(report "$1" --waits -n thread:fifo state:asleep 2>/dev/null | sed -n '/^$/,$ s/^[0-9].* blocked  *//p' | sort)
	assert_equal "$(grep -v ^unknown <<<"$flock")" $'descriptor 100\nfile /tmp/slow-file'
	assert_equal "$(grep -v ^unknown <<<"$fifo")" $'descriptor 101\npipe /tmp/slow-fifo'
}
