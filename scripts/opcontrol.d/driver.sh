# SPDX-License-Identifier: GPL-2.0
# Loading the driver and mounting its filesystem.

driver_loaded() {
	[ -e "$FS/enable" ] || grep -q oprofilefs /proc/filesystems
}

# modprobe alone might load the classic driver, which some kernels still carry.
load_module() {
	peek /proc/sys/kernel/osrelease || value=$(uname -r)
	modules=/lib/modules/$value
	for dir in "${OPDIR:-$here}" "$modules/updates/dkms" "$modules/updates" "$modules/extra"; do
		for file in "$dir/oprofile.ko" "$dir/oprofile.ko.xz" "$dir/oprofile.ko.zst" "$dir/oprofile.ko.gz"; do
			[ -f "$file" ] || continue
			grep -qs "^${file#"$modules/"}:" "$modules/modules.dep" &&
				modprobe oprofile 2>/dev/null && return
			value=$(insmod "$file" 2>&1) && return
			die "Kernel doesn't support oprofile: $file did not load (${value##*: }); dmesg says why."
		done
	done
	modprobe oprofile 2>/dev/null ||
		die "Kernel doesn't support oprofile: no oprofile.ko in $modules/extra or ${OPDIR:-$here}."
}

mount_driver() {
	[ ! -e "$FS/enable" ] || return 0
	value=$({ mkdir -p "$FS" && mount -t oprofilefs nodev "$FS"; } 2>&1) ||
		die "Cannot mount oprofilefs on $FS: ${value##*: }"
}

# A mount made before devtmpfs lies hidden under it, and holds the module. Its mount point can
# be uncovered in a private namespace, and removing that detaches it in every other.
detach_hidden_mount() {
	grep -qs " $FS oprofilefs " /proc/mounts || return 0
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount --make-rprivate / && umount -l /dev && umount "$0" && rmdir "$0"' \
		"$FS" 2>/dev/null ||
		die "Cannot unmount the first $FS, which a later mount on /dev hides: that needs unshare."
}

is_module() { grep -qs '^oprofile ' /proc/modules; }

init() {
	driver_loaded || load_module
	mount_driver
	[ ! -e "$FS/reader_pid" ] || return 0
	value='It is built in: rebuild the kernel without it.'
	! is_module || value="Run 'opcontrol --deinit' to unload it, then try again."
	die "The kernel's classic oprofile driver is loaded, which these tools cannot use. $value"
}
