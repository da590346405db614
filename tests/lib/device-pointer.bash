# SPDX-License-Identifier: GPL-2.0

# walk_past_device_pointer BOARD: a read of the device would panic the kernel, and fail the boot.
walk_past_device_pointer() {
	OUT=$OUT/$1
	boot "$1" --test-module device_pointer <<<'record held --callgraph=8 insmod device_pointer.ko'
	# It spins for 800 periods.
	assert_samples "$(symbols held | awk '/^[0-9]/ && /device_pointer/ { n += $1 } END { print n }')" 800
	assert_accounted held
}
