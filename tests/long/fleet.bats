#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A day of rotation, power cuts, a recorded fleet, and oppush killed at random.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/fleet
load ../lib/stand-in

setup() {
	OUT=$BATS_TEST_TMPDIR/out
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() { stop_stand_in; }

# An instruction takes 64 ns, or the day would take the host an hour. So this board is very slow,
# and it is the budget that holds the cost down. $HALF_HOURS shortens the day.
@test "on armv7 with 64 MB, a day costs at most 0.5%, keeps its bounds, and adds up exactly" {
	local rounds=${HALF_HOURS:-48} keep=256 programs bare all cost files limit
	# The root is in memory, and has no room for the report tools or for debug information.
	programs=$("$TOP/tests/rig/board" armv7 --tools --print programs)
	mkdir bin && cp "$programs"/{oprofiled,opunwind,opcontrol} "$("$TOP/tests/rig/board" armv7 --print module)" bin
	arm-linux-gnueabihf-strip --strip-unneeded bin/{oprofiled,opunwind,oprofile.ko}
	ln -s oprofiled bin/ophelp
	boot armv7 --memory 64 --append cma=0 --shift 6 --timeout 1200 --no-profiler --add bin:usr/bin --package libdw1 \
		--workload measure --workload loop <<GUEST
set -e
mkdir -p /out/all /var/lib/oprofile/spool
cat >rounds <<'SCRIPT'
seconds() { read -r now _ </proc/uptime && now=\${now%.*}; }
memory_of() { for pid in \$(pidof \$1); do grep RssAnon /proc/\$pid/status; done | awk '{ sum += \$2 } END { print sum + 0 }'; }
seconds && next=\$now
for round in \$(seq \$1); do
	for work in './loop 5' 'md5sum /usr/bin/oprofiled' './loop 20' 'ls -l /usr/bin' true 'sort /etc/passwd /init'; do
		\$work >/dev/null
		seconds && sleep \$(((next += 300) - now))
	done
	ln /var/lib/oprofile/spool/*.op /out/all 2>/dev/null
	echo \$(du -sk /var/lib/oprofile/spool | cut -f1) \$(memory_of oprofiled) \$(memory_of opunwind) \
		\$(awk '/^(VmallocUsed|SUnreclaim)/ { sum += \$2 } END { print sum }' /proc/meminfo) >>/out/sizes
done
SCRIPT
insmod /usr/bin/oprofile.ko
opcontrol --init
./measure bare sh rounds 1
rm /out/sizes
opcontrol --start --rotate=300 --keep=${keep}K >/dev/null
./measure day sh rounds $rounds
opcontrol --stop >/dev/null
driver_state >/out/all/driver
pidof opunwind >/out/unwinder
opcontrol --shutdown >/dev/null
ln /var/lib/oprofile/spool/*.op /out/all 2>/dev/null || :
ls /var/lib/oprofile/spool >/out/kept
cp /var/lib/oprofile/samples/oprofiled.log /out
GUEST
	bare=$(sed -n 's/^bare //p' "$OUT/results") all=$(sed -n 's/^day //p' "$OUT/results") files=("$OUT"/all/*.op)
	cost=$(awk "BEGIN { print 100 * ($all - $rounds * $bare) / ($rounds * 1800e9) }")
	echo "# $(awk "BEGIN { print $bare / 18e9 }")% busy; cost $cost%; $(driver all interrupts) samples;" \
		"${#files[@]} files of $(cat "${files[@]}" | wc -c) bytes; spool, daemon, unwinder and kernel KB: $(sed -n '1p; 4p; $p' "$OUT/sizes" | xargs)" >&3
	assert_between "$cost" 0 0.5
	assert_accounted all
	assert_between "${#files[@]}" $((6 * rounds)) $((6 * rounds + 2))
	assert_equal "$(awk -v keep=$keep '$1 > keep' "$OUT/sizes")" ''
	((rounds < 48)) || assert_lacks "$(<"$OUT/kept")" 00000001-
	# Once two hours have shown it the board's code.
	assert_equal "$(awk 'NR == 4 { daemon = $2; kernel = $4 } NR > 4 && ($2 > daemon + 200 || $4 > kernel + 300)' "$OUT/sizes")" ''
	# The unwinder keeps what it learns of each new address, up to the limit.
	limit=$(sed -n 's/.* memory limit of \([0-9]*\) KB$/\1/p' "$OUT/oprofiled.log")
	assert_between "$(cut -d ' ' -f 3 "$OUT/sizes" | sort -n | tail -n 1)" 1 "$limit"
	assert_between "$(wc -w <"$OUT/unwinder")" 1 2
	assert_lacks "$(warnings all)" 'accounted for'
}

@test "after a power cut each file of the spool is whole, and the numbers go on" {
	local cut file
	/sbin/mkfs.ext4 -q disk 32M
	with_disk() {
		{ echo 'mount -t ext4 /dev/vda /mnt' && cat; } | boot arm64 --shift 2 --timeout 120 --kmod virtio_mmio \
			--kmod virtio_blk --kmod crc32c_generic --kmod ext4 --qemu -drive --qemu "file=$PWD/disk,format=raw,if=none,id=disk" \
			--qemu -device --qemu virtio-blk-device,drive=disk --append sysrq_always_enabled
	}
	for cut in 1 2 3; do
		# Each cut comes while a file is being written, and a little later than the last.
		run -125 with_disk <<GUEST
opcontrol --transient --start --rotate=1 --session-dir=/mnt/live >/dev/null
sleep 2
until [ -e /mnt/live/spool/.partial ]; do usleep 200; done
echo "closed \$(ls /mnt/live/spool | wc -l)" >/dev/console
usleep $(((cut - 1) * 3000))
echo b >/proc/sysrq-trigger
GUEST
		assert_contains "$output" 'stopped early'
	done
	cut=$(sed -n 's/^closed //p' "$OUT/console.log")
	with_disk <<<'opcontrol --transient --start --rotate=1 --session-dir=/mnt/live && opcontrol --shutdown && cp -a /mnt/live /out'
	for file in "$OUT"/live/spool/*.op; do gzip -t "$file"; done
	assert_between "$cut" 6 100
	assert_between "$(find "$OUT/live/spool" -name '*.op' | wc -l)" $((cut + 1)) $((cut + 3))
	assert_equal "$(find "$OUT/live/spool" -name '*.op' -printf '%f\n' | sort | awk '$0 + 0 != NR')" ''
	assert_lacks "$(warnings live)" 'left out'
	[[ ! -e $OUT/live/spool/.partial ]]
}

# 30 devices run A, and 20 run B, whose parse() makes the service 10% dearer. Loads differ by 8%.
@test "among 50 recorded devices a spike and a regression are found, and 20 splits find none" {
	local found seed sides
	boot arm64-bare --shift 3 --timeout 600 --workload service <<GUEST
set -e
run() {
	date -s @\$1 >/dev/null
	opcontrol --transient --start --rotate=1 -F 1000 --label=version=\$version --session-dir=/out/fleet/\$device >/dev/null
	./service 100 \$((7 * load)) \$((parse * load)) \$2
	opcontrol --shutdown >/dev/null
}
for n in \$(seq 0 49); do
	device=dev\$n load=\$((48 + n % 5)) version=A parse=3
	[ \$n -lt 30 ] || version=B parse=4
	hostname \$device
	run \$(($TUESDAY - 86400 + n % 10 * 3600)) 0
	[ \$n != 17 ] || run $((TUESDAY + 14 * 3600)) 600
	[ \$n != 18 ] || run $((TUESDAY + 14 * 3600)) 0
done
GUEST
	assert_contains "$(report fleet --by=hour | tee /dev/stderr | grep Highest)" '2025-01-07 14:00 on host=dev17'
	assert_contains "$(report fleet --by=day | grep Highest)" 'of that in compact'
	read -ra found < <(report fleet --diff --per=second --format=json until:2025-01-06 process:service \
		{ label:version=A } { label:version=B } | json '100 * it["total"]["change"] / it["total"]["old"],
		100 * it["total"]["noise"] / it["total"]["old"], it["total"]["verdict"], it["rows"][0]["function"]')
	echo "# change and noise in percent: ${found[*]}" >&3
	assert_near "${found[0]}" 10 1.2
	assert_equal "${found[*]:2}" 'grew parse'
	for seed in {1..20}; do
		read -ra sides < <(split_devices "$seed" dev%d)
		assert_contains "$(report fleet --diff --per=second --fail-above=0 until:2025-01-06 "${sides[@]}" | grep 'per second:')" unchanged
	done
}

@test "oppush, killed at random while the server misbehaves, delivers every profile" {
	local faults=(ok ok ok ok 503 429 500 drop drop+ stall stall+) runs=0
	NOW=$(date +%s) RANDOM=${OPROFILE_SEED:-1}
	prepare_uploads
	make_spool 60
	start_stand_in
	for _ in {1..200}; do echo "${faults[RANDOM % ${#faults[@]}]}"; done >faults
	until timeout -s KILL "0.$((RANDOM % 9))$((RANDOM % 9 + 1))" oppush --url="$URL" -p "$WORK/builds" --back-off=1 spool; do
		((++runs < 1000))
	done
	echo "# $runs kills, and $(uploads 'len(all)') uploads of 60 profiles" >&3
	assert_between "$runs" 5 1000
	assert_all_arrived 60 spool
}
