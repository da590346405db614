#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# opcontrol --rotate, --keep and --label, on a board that boots in 1970.

load ../lib/common
load ../lib/fleet

SET_TO=1736258400

setup_file() {
	boot arm64-bare --shift 4 --timeout 120 --workload split --add "$TOP/scripts/init/S90oprofile" <<GUEST
SLOW=--event=CPU_CYCLES:10000000
rotate() { name=\$1 && shift && opcontrol --transient --start \$SLOW --session-dir=/out/\$name "\$@" >/dev/null; }
stored() { cat /dev/oprofile/stats/sample_stored >/out/\$1.stored; }
printf 'NAME="Demo"\nID=demo\nVERSION_ID="1.2"\n' >/etc/os-release
hostname dev1
date -s @100 >/dev/null
mkdir /etc/default
echo "OPROFILE_OPTIONS='--rotate=2 \$SLOW --session-dir=/out/live --label=version=A --label=note=*'" >/etc/default/oprofile
./S90oprofile start
./split 3000
opcontrol --dump
./split 2000
cp -r /out/live/spool /out/early
date -s @$SET_TO >/dev/null
./split 1000
sleep 3
opcontrol --stop
stored live
ls /out/live/spool >/out/after-stop
sleep 3
./S90oprofile stop

record manual "\$SLOW" ./split 100
rotate manual --rotate=86400
./split 200
opcontrol --dump
kill -9 \$(cat /dev/oprofile/reader_pid) && sleep 1
rotate manual --rotate=86400 2>/dev/null
opcontrol --stop
mkdir /out/shipped && mv /out/manual/spool/*.op /out/shipped
opcontrol --start && opcontrol --shutdown

mkdir -p /out/bounded/spool && cd /out/bounded/spool
for name in 00000001-0000000000000000.op 00000002-0000000000000000.op other.op; do head -c 28000 /dev/zero >\$name; done
cd /work
rotate bounded --rotate=1 --keep=64K
sleep 2 && ls /out/bounded/spool >/out/after-two
sleep 16 && opcontrol --shutdown

rotate blocked --rotate=1
mv /out/blocked/spool /out/blocked/first && touch /out/blocked/spool
./split 2500
rm /out/blocked/spool && mv /out/blocked/first /out/blocked/spool
opcontrol --stop && stored blocked && opcontrol --shutdown

operf \$SLOW --label=build='a "b" \$c' -o /out/operf.op ./split 100
step bad-label opcontrol --label='a b=c'
step bad-keep opcontrol --keep=12Q
step timeline opcontrol --rotate=5 --timeline
opcontrol --rotate=60 --keep=1G --label='a=x "y" # z' --label=b=2
step status opcontrol --status
GUEST
}

# runs FILE...: a line for each, with its start, its end and its labels.
runs() {
	local file
	for file; do
		report "$file" --format=json 2>/dev/null | json 'it["run"]["started"], it["run"]["ended"], *it["run"]["labels"]'
	done
}

@test "the files add up exactly to the driver's count, with call graphs" {
	local file sum=0
	for file in "$OUT"/live/spool/*.op; do sum=$((sum + $(symbols "$file" | total_samples))); done
	assert_equal "$sum" "$(<"$OUT/live.stored")"
	assert_equal "$(symbols live | total_samples)" "$sum"
	assert_contains "$(report live --format=folded)" 'main;sixty '
	assert_equal "$(stat -c %a "$file") $(tar -tzf "$file")" '600 samples/current/profile'
}

@test "stopping closes a file, and nothing is written while stopped" {
	assert_equal "$(ls "$OUT/live/spool")" "$(<"$OUT/after-stop")"
	[[ ! -e $OUT/live/samples/current/profile ]]
}

@test "files from before the clock was set get their true dates, and each begins where the last ended" {
	local all early=("$OUT"/early/*.op)
	assert_between "$(runs "${early[0]}" | cut -d' ' -f1)" 100 110
	all=$(runs "$OUT"/live/spool/*.op)
	# Five seconds of work came before, and four after. A shift by whole seconds may round either way.
	assert_between "$(head -n 1 <<<"$all" | cut -d' ' -f1)" $((SET_TO - 8)) $((SET_TO - 5))
	assert_between "$(tail -n 1 <<<"$all" | cut -d' ' -f2)" $((SET_TO + 4)) $((SET_TO + 6))
	assert_equal "$(awk 'NR > 1 && ($1 - ended) ^ 2 > 1 || $2 - $1 > 3; { ended = $2 }' <<<"$all")" ''
	# A copy that was sent before then is still the same profile.
	assert_equal "$(symbols live "$OUT/live/" "$OUT/early/" | total_samples)" "$(<"$OUT/live.stored")"
}

@test "a profile has its labels, and the host, kernel and system without asking" {
	local labels
	labels=" $(runs "$OUT"/live/spool/00000001-*) "
	for label in version=A 'note=*' host=dev1 os=demo os_version=1.2 machine=aarch64; do assert_contains "$labels" " $label "; done
	assert_contains "$labels" ' kernel=6.1.'
	assert_contains "$(report "$OUT/operf.op" 'label:build=a "b" $c' 2>&1)" 'Labels: build=a "b" $c'
	assert_contains "$(<"$OUT/status.out")" $'Label: a=x "y" # z\nLabel: b=2\n'
	assert_contains "$(<"$OUT/status.out")" $'Rotate: 60\nKeep: 1024M'
}

@test "a killed daemon's last dump is closed by the next, and a user's own session is kept apart" {
	local kept=("$OUT"/manual/samples/before-rotation-*)
	assert_contains "$(symbols "$OUT"/shipped/00000001-*)" sixty
	assert_contains "$(symbols manual "session:${kept[0]##*/}")" sixty
	# The numbers go on when the spool has been emptied.
	assert_equal "$(cd "$OUT" && printf '%s\n' shipped/* manual/spool/* | sed 's/-.*//' | xargs)" \
		'shipped/00000001 shipped/00000002 manual/spool/00000003'
}

@test "--keep drops the oldest first, and nothing that is not the recorder's" {
	assert_lacks "$(<"$OUT/after-two")" 00000001-
	assert_between "$(stat -c %s "$OUT"/bounded/spool/0*.op | awk '{ blocks += int(($1 + 4095) / 4096) } END { print blocks }')" 10 16
	assert_equal "$(find "$OUT/bounded/spool" \( -name '0000000[123]-*' -o -name other.op \) -printf %f)" other.op
}

@test "samples wait while the spool cannot be written" {
	assert_contains "$(<"$OUT/blocked/samples/oprofiled.log")" 'cannot use /out/blocked/spool'
	assert_equal "$(symbols blocked | total_samples)" "$(<"$OUT/blocked.stored")"
}

@test "bad settings are refused" {
	assert_contains "$(<"$OUT/bad-label.err")" '"a b=c" is not KEY=VALUE'
	assert_contains "$(<"$OUT/bad-keep.err")" '"12Q" is not a size from 64K to 1024G'
	assert_contains "$(<"$OUT/timeline.err")" '--rotate keeps no whole timeline'
}
