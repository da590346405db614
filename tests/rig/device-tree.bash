# SPDX-License-Identifier: GPL-2.0
# Changes to the device tree that QEMU generates.

# Interrupts that nothing on the "virt" machine uses.
FIRST_SPARE_SPI=200

# Boots from a copy of the tree, at $dtb, that fdtput can change.
edit_device_tree() {
	[[ ! ${dtb:-} ]] || return 0
	dtb=$out/board.dtb
	logged "$out/dtb.log" "${qemu[@]}" -M "dumpdtb=$dtb"
	qemu+=(-dtb "$dtb")
}

# wire_pmu NODE CPU...: a level-triggered interrupt for each.
wire_pmu() {
	local node=$1 cpu interrupts=() handles=()
	for cpu in "${@:2}"; do
		interrupts+=(0 $((FIRST_SPARE_SPI + cpu)) 4)
		handles+=("$(fdtget "$dtb" "/cpus/cpu@$cpu" phandle)")
	done
	fdtput -t u "$dtb" "$node" interrupts "${interrupts[@]}"
	fdtput -t u "$dtb" "$node" interrupt-affinity "${handles[@]}"
}

# QEMU raises none of these lines: tests/modules/wiring.c does.
rewire_pmu() {
	edit_device_tree
	case $1 in
	per-core)
		# shellcheck disable=SC2046
		wire_pmu /pmu $(seq 0 $((cpus - 1)))
		;;
	shared) fdtput -t u "$dtb" /pmu interrupts 0 "$FIRST_SPARE_SPI" 4 ;;
	two-types)
		wire_pmu /pmu 0
		fdtput -p -t s "$dtb" /second-pmu compatible arm,cortex-a57-pmu
		wire_pmu /second-pmu 1
		;;
	*) die "no wiring is called $1" ;;
	esac
}
