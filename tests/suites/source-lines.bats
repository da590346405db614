#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Source lines, on made-up sessions: where a thread waited, and which files may be copied.

load ../lib/common
load ../lib/programs

STATE_ASLEEP=3

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# waits_in PROGRAM: 90 samples asleep in the kernel, under PROGRAM's second call of pthread_mutex_lock.
waits_in() {
	cat <<-SCRIPT
		depth 16
		wall 10000000
		state $STATE_ASLEEP
		file $PWD/$1
		program
		call $("$ARM64-objdump" -d "$1" | awk '/bl.*<pthread_mutex_lock/ && ++n == 2 { sub(":", ""); print $1 }')
		kernel 6.1.0
		symbol 1000 40 futex_wait
		at 1010 90
	SCRIPT
}

@test "a wait is shown at the program's own call, through whatever was inlined there" {
	cat >locks.cc <<-'SOURCE'
		#include <mutex>
		std::mutex quiet, busy;
		[[gnu::flatten]] void lookup()
		{
		std::lock_guard<std::mutex> first(quiet);
		std::lock_guard<std::mutex> second(busy);
		}
	SOURCE
	"$ARM64-g++" -O2 -g -shared -fPIC -o locks locks.cc
	waits_in locks | make_session .
	run -0 --separate-stderr opannotate --session-dir=. --source -t 50 event:WALL
	assert_contains "$(tr -s ' ' <<<"$output")" $' :std::lock_guard<std::mutex> first(quiet);\n 90 100.000 :std::lock_guard<std::mutex> second(busy);'
	assert_lacks "$stderr" 'line information'
	assert_equal "$(report "$PWD" --lines -n | awk '{ print $1, $3, $NF }')" '90 locks.cc:6 lookup()'
}

# names FILE OWNER: a session of a program of OWNER's, whose debug information names FILE as its source.
names() {
	printf '#line 1 "%s"\nint main(void) { return 0; }\n' "$1" | "$ARM64-gcc" -g -xc -o program -
	chown "$2" program
	printf '%s\n' 'event CYCLES 1000' "file $PWD/program" program "at $(address_of program main) 5" | make_session session
}

# copies OPTION...: how many of a page and an archive hold the secret.
copies() {
	rm -rf archive
	loudly oparchive -o archive "$@" >/dev/null 2>warnings
	loudly opreport --format=html -o page.html "$@" 2>/dev/null
	grep -rl hunter2 page.html archive | wc -l
}

@test "neither a page nor an archive copies a file that the program's owner could not read" {
	local expected path owner
	((EUID == 0)) || skip "only root can give a file to another user"
	mkdir -p root/{open,closed} && chmod 755 root/open && chmod 700 root/closed
	for path in open/{public,private,theirs,their-group,not-their-group} closed/public; do echo hunter2 >"root/$path"; done
	chmod 644 root/*/public && chmod 600 root/open/{private,theirs} && chown 1000 root/open/theirs
	chgrp 1000 root/open/*group && chmod 640 root/open/their-group && chmod 604 root/open/not-their-group
	ln -s private root/open/link
	while read -r expected path owner; do
		names "/$path" "$owner"
		assert_equal "$path $(copies --session-dir=session --root=root --image-path=.)" "$path $expected"
		((expected)) || assert_contains "$(<warnings)" 'could not read it'
	done <<-'CASES'
		2 open/public 1000:1000
		2 open/theirs 1000:1000
		2 open/their-group 1000:1000
		2 open/private 0:0
		0 open/private 1000:1000
		0 open/link 1000:1000
		0 open/not-their-group 1000:1000
		0 closed/public 1000:1000
	CASES
}

@test "an archive's programs get no private file of the machine that reads it" {
	mkdir -m 700 private && echo hunter2 >private/notes && chmod 644 private/notes
	names "$PWD/private/notes" "$EUID"
	assert_equal "$(copies --session-dir=session)" 2
	oparchive --session-dir=session --file=whole.op
	oparchive --session-dir=session --no-sources --file=bare.op
	oparchive --session-dir=session --no-sources -o bare
	assert_equal "$(copies whole.op) $(copies bare.op) $(copies archive:bare)" '2 0 0'
	assert_contains "$(<warnings)" 'name its directory with --search-dirs'
	assert_equal "$(copies bare.op --search-dirs=private)" 2
}
