# SPDX-License-Identifier: GPL-2.0
# Reading a fleet's files on the host. One file is recorded: as many samples of sqlite3 as five busy
# minutes give. The rest are drawn from it, 3,000 samples each, for 50 devices and one file an hour.
variants=(host)

# make_files COUNT: in $files/COUNT. There are 1,000 draws, and no two files are the same profile.
make_files() {
	awk -v count="$1" -v top="$files" 'BEGIN {
		for (i = 0; i < count; i++)
			printf "%s/%d/dev%d/%08d.op %d %s/samples/current/profile 300 3000 %d dev%d version=%s\n", top, count,
				i % 50, i / 50, 1736208000 + int(i / 50) * 3600, top, i % 1000, i % 50, i % 50 < 30 ? "A" : "B"
	}' | "$files/make-fleet"
}

# read_files NAME COUNT ARG...: CPU seconds and peak memory.
read_files() {
	TZ=UTC python3 - "$1" opreport --root="$files/root" --session-dir="$files/$2" "${@:3}" \
		-o "$files/$1.report" >>"$files/results" 2>"$files/$1.said" <<-'PYTHON'
			import os, sys
			_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
			print(sys.argv[1], usage.ru_utime + usage.ru_stime)
			print(sys.argv[1] + ".kb", usage.ru_maxrss)
			sys.exit(bool(status))
		PYTHON
}

# A repeat, or a file that is left out, would be quick to read.
expect_profiles() { grep -q "^Recorded $2 profiles" "$files/$1.said" || die "$1 did not read $2 profiles"; }

measure() {
	on_board armv7 "${SQLITE[@]}" <<-'GUEST'
		opcontrol --transient --start --rotate=86400 --event=CPU_CYCLES:60000 --cpu-limit=50 >/dev/null
		while [ "$(cat $FS/stats/interrupts)" -lt 31000 ]; do ./orders 1; done
		echo 0 >$FS/enable
		result samples "$(cat $FS/stats/interrupts)"
		./measure close --dump true
		opcontrol --shutdown >/dev/null
		cp /var/lib/oprofile/spool/*.op /out/recorded.op
	GUEST
	tar -C "$files" -xf "$files/recorded.op"
	result bytes "$(stat -c %s "$files/recorded.op")"
	cc -O2 -D_GNU_SOURCE -I"$RIG/../.." -I"$RIG/../../userland/lib" -o "$files/make-fleet" "$RIG/../fleet/make-fleet.c" \
		"$build/host/obj/librecorder.a" -lz
	make_files 10000
	read_files flat 10000 -l && expect_profiles flat 10000
	read_files stacks 10000 --format=folded
	read_files hours 10000 --by=hour
	read_files day 10000 -l since:2025-01-10 until:2025-01-10 && expect_profiles day 1200
	rm -r "${files:?}/10000"
	make_files 100000
	read_files flat10 100000 -l && expect_profiles flat10 100000
	rm -r "${files:?}/100000"
	figures <<-'AWK'
		figure("file_kb", r("bytes") / 1000)
		figure("close_ms", r("close") / 1e6)
		for (i = split("flat stacks hours day", names); i; i--) {
			figure(names[i] ".s", r(names[i]))
			figure(names[i] ".mb", r(names[i] ".kb") / 1024)
		}
		figure("growth.s", r("flat10") / r("flat"))
		figure("growth.mb", r("flat10.kb") / r("flat.kb"))
	AWK
}
