# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# cross_check PROGRAMS MODES: runs each program alone, under perf, and then in each mode.

# The MIPS boards follow the host's clock, on which a job and a sample both take far longer.
SLOWER=1
[ "$(uname -m)" != mips ] || SLOWER=10

# profile PROGRAM MODE RATE OPTION...
profile() {
	program=$1 cell=$1-$2 rate=$(($3 / SLOWER))
	shift 3
	# The budget allows few of Python's samples, so those jobs then do more rounds.
	export ROUNDS=$((rate ? 24 : 240 / SLOWER))
	[ "$rate" = 0 ] || set -- -F "$rate" "$@"
	export FACTS="/out/$cell.facts" ATTACH='' SNAPSHOT=''
	case " $* " in *' --timeline='*) SNAPSHOT=1 ;; esac
	case " $* " in
	*' -o '*) ;;
	*) set -- -d "/out/$cell" "$@" ;;
	esac
	case " $* " in
	*' -p ')
		ATTACH=1
		./witness "$program" &
		read -r _ </tmp/ready
		step "$cell" operf "$@" $! sh -c 'echo >/tmp/go; read -r _ </tmp/ended'
		# If operf failed, the job is still at its gate.
		[ "$(cat "/out/$cell.status")" = 0 ] || kill $!
		wait
		;;
	*) step "$cell" operf "$@" ./witness "$program" ;;
	esac
}

# One recording serves all the programs, as perf is slow to read the kernel's symbols. It is of the
# whole system, as perf stops following a process before its exit has freed its memory.
profile_with_perf() {
	event=cycles
	# On RISC-V, QEMU never interrupts a counter that perf has set for the whole system.
	case $(uname -m) in x86_64 | riscv64) event=cpu-clock ;; esac
	# The judge knows the jobs by their process ids, which are higher than this one.
	sh -c 'echo $$' >/out/last-other-pid
	command -v perf >/dev/null || return 0
	# shellcheck disable=SC2016
	perf record -q -N -B -k mono -g -a -e $event -c $((100003 * SLOWER)) -o /tmp/perf.data -- \
		sh -c 'for program; do FACTS=/out/$program-perf.facts ./witness $program; done' - "$@" &&
		perf script -i /tmp/perf.data --no-inline -F comm,pid,time,ip,sym,dso >/out/perf.script
}

cross_check() {
	mkdir -p /dev/shm && mount -t tmpfs tmpfs /dev/shm &&
		mount -t cgroup2 cgroup2 /sys/fs/cgroup && mkdir /sys/fs/cgroup/job &&
		ip link set lo up && mkfifo /tmp/ready /tmp/go /tmp/ended || return
	seq 30000 >page
	export ROUNDS=24
	# Python compiles these on the first run.
	case $1 in *pool* | *gunicorn*) python3.11 -m py_compile timed.py site_of_flask.py ;; esac
	# perf would otherwise lower its rate for good, on finding its interrupts slow.
	[ ! -e /proc/sys/kernel/perf_cpu_time_max_percent ] || echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
	for each in $1; do FACTS=/out/$each-alone.facts ./witness "$each"; done
	# shellcheck disable=SC2086
	profile_with_perf $1 2>/out/perf.err || return
	# The driver stays loaded between the runs, and operf has no report tool to run.
	opcontrol --init && rm -f /usr/bin/opreport || return
	for each in $1; do
		for mode in $2; do
			# shellcheck disable=SC2046
			profile "$each" "$mode" $(sed -n -e "s|FILE|/out/$each-$mode.op|" \
				-e "s/WALL_RATE/$((500 / SLOWER))/" -e "s/^$mode\t*//p" modes)
		done
	done
}
