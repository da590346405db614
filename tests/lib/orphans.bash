# SPDX-License-Identifier: GPL-2.0
# A command whose work is done by a daemon, which detaches before it has run.

# record_daemons BOARD [OPTION...]: another's daemon runs while this one sleeps.
record_daemons() {
	boot "$@" --tools --workload split <<'GUEST'
set -e
cp split daemon
cp split stranger
mkfifo began ended
cat >launch <<'SCRIPT'
#!/bin/sh
echo >began
(setsid sh -c 'sleep 0.2; ./daemon 400; echo >ended; sleep 1' &)
read -r _ <ended
SCRIPT
chmod +x launch
profile() {
	(read -r _ <began && setsid ./stranger 100 &)
	step "$1" operf -e cycles:1000000 --top=0 -d "/out/$1" $2 ./launch
}
profile flat
profile together '-g --wall --timeline'
(umask 027 && step inherited operf --top=0 -d /tmp/inherited sh -c 'umask; head -n1 <&7' 7<launch)
GUEST
}

assert_daemons() {
	local name rows
	for name in flat together; do
		assert_equal "$(<"$OUT/$name.status")" 0
		rows=$(report "$name" event:CPU_CYCLES)
		assert_samples "$(samples_of daemon <<<"$rows")" 380..408 200
		assert_lacks "$rows" stranger
		assert_lacks "$(warnings "$name")" account
		assert_lacks "$(warnings "$name")" detached
		# The daemon outlives the command, and its time is in the last line even so.
		assert_between "$(sed -n 's/.* elapsed, 0\.\(..\) s on a CPU.*/\1/p' "$OUT/$name.err")" 38 60
	done
	assert_equal "$(<"$OUT/inherited.out")" "$(printf '0027\n#!/bin/sh')"
	# The adopter only waits, and is not the user's.
	assert_lacks "$(report together event:WALL)" operf
}
