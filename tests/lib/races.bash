# SPDX-License-Identifier: GPL-2.0
# Random use of the driver from several processes at once, under load, on four CPUs.

ACTIONS=(load unload mount unmount open close start stop dump read command set look hotplug sample)

# race BOARD SECONDS: every action must succeed at some time. The rig fails it on any warning,
# and on a leak where there is kmemleak.
race() {
	local action seed=$((3 * ${OPROFILE_SEED:-1}))
	boot "$1" --out "$OUT/$1" --cpus 4 --timeout $(($2 + 1200)) --workload meddle --workload churn \
		--workload split <<GUEST
set -e
mkdir /dev/oprofile
./churn $2 &
./meddle $2 $seed ${ACTIONS[*]} >/out/meddle_0 &
for n in 1 2; do ./meddle $2 \$(($seed + n)) >/out/meddle_\$n & done
wait
while umount /dev/oprofile 2>/dev/null; do :; done
for cpu in 1 2 3; do echo 1 >/sys/devices/system/cpu/cpu\$cpu/online; done
rmmod oprofile 2>/dev/null || :
record afterwards '--event=CPU_CYCLES:1000000 --callgraph=8' ./split 1000
opcontrol --deinit
[ ! -e /sys/module/kmemleak ] || scan_for_leaks
GUEST
	OUT=$OUT/$1
	paste "$OUT"/meddle_*
	for action in "${ACTIONS[@]}"; do
		assert_between "$(awk -v action="$action" '$1 == action { sum += $2 } END { print sum }' \
			"$OUT"/meddle_*)" 1 1000000
	done
	assert_between "$(symbols afterwards | samples_of sixty)" 1 100000
	assert_accounted afterwards
}
