#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opcontrol under other shells, beside perf's sysctl and systemd's control groups.

load ../lib/common

SHELLS=(ash dash mksh)

setup_file() {
	boot arm64 --package dash --package mksh <<-'GUEST'
		RATE=/proc/sys/kernel/perf_event_max_sample_rate
		for shell in ash dash mksh; do
			echo 50000 >$RATE
			$shell /usr/bin/opcontrol --start-daemon --transient
			echo 39750 >$RATE
			$shell /usr/bin/opcontrol --shutdown
			cat $RATE >/out/rate.$shell
			step "operf_$shell" $shell /usr/bin/operf -d /tmp/$shell sh -c 'echo "$1"; exit 3' sh 'a b'
		done

		mkdir /root/.oprofile
		echo callgraph=7 >/root/.oprofile/daemonrc
		step lower_case dash /usr/bin/opcontrol --status
		rm /root/.oprofile/daemonrc

		# from HIERARCHY GROUP SCRIPT NAME: keeps the groups of the daemon that SCRIPT starts there.
		from() {
			mkdir -p "$1/$2" && sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$1/$2" \
				sh -c "$3"' >/dev/null; cat /proc/$(pidof oprofiled)/cgroup' >"/out/$4" 2>&1
			opcontrol --shutdown
		}
		LOGIN=user.slice/user-0.slice/session-3.scope START='opcontrol --start-daemon'
		mount -t cgroup2 none /sys/fs/cgroup
		from /sys/fs/cgroup $LOGIN "$START" login
		from /sys/fs/cgroup system.slice/serial-getty@ttyS0.service "$START" getty
		from /sys/fs/cgroup system.slice/profile.service "$START" service
		from /sys/fs/cgroup $LOGIN 'exec operf sh -c "cat /proc/\$(pidof oprofiled)/cgroup >&2"' operf
		umount /sys/fs/cgroup && mount -t tmpfs tmpfs /sys/fs/cgroup
		mkdir /sys/fs/cgroup/systemd && mount -t cgroup -o none,name=systemd none /sys/fs/cgroup/systemd
		from /sys/fs/cgroup/systemd $LOGIN "$START" version1
	GUEST
}

@test "perf's lowered limit is put back whole, by every shell" {
	assert_equal "$(cat "${SHELLS[@]/#/$OUT/rate.}" | xargs)" '50000 50000 50000'
}

@test "operf runs under every shell" {
	local shell
	for shell in "${SHELLS[@]}"; do
		load_step "operf_$shell"
		assert_equal "$status $output" '3 a b'
		assert_contains "$stderr" "the profile is in /tmp/$shell"
	done
}

@test "a lower-case key is read" {
	load_step lower_case
	assert_equal "$stderr" ''
	assert_contains "$output" 'Call-graph depth: 7'
}

@test "opcontrol's daemon leaves a login's control group" {
	assert_equal "$(cat "$OUT"/{login,getty} | xargs)" '0::/ 0::/'
	assert_equal "$(grep systemd "$OUT/version1" | cut -d: -f2-)" name=systemd:/
}

@test "a service keeps its daemon, and operf's ends with the login" {
	assert_equal "$(<"$OUT/service")" 0::/system.slice/profile.service
	assert_contains "$(<"$OUT/operf")" 0::/user.slice/user-0.slice/session-3.scope
}
