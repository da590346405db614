#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Kernels that are configured as vendors configure theirs.

load ../lib/common

setup() { OUT=$BATS_TEST_TMPDIR/out; }

kernel_of() { echo "$("$TOP/tests/rig/board" "$1" --print kernel)/build"; }

# links BOARD: with no warning from the compiler or from modpost.
links() {
	local module
	module=$(OPROFILE_BUILD=$BATS_TEST_TMPDIR "$TOP/tests/rig/board" "$1" --print module)
	assert_contains "$(<"${module%/*}/log")" MODPOST
	assert_lacks "$(tr '[:upper:]' '[:lower:]' <"${module%/*}/log")" warning
}

# profiles BOARD SOURCE...: 60/30/10 from each, and named kernel callers.
profiles() {
	local source
	boot "$1" --shift 2 --workload split <<-GUEST
		set -e
		for source in ${*:2}; do
			options="--source=\$source --timer-rate=5000 --callgraph=8"
			[ \$source = timer ] || options="\$options --event=CPU_CYCLES:200000"
			record \$source "\$options" ./split 6000
			record \$source-kernel "\$options" dd if=/dev/zero of=/dev/null bs=64k count=2000
		done
		opcontrol --deinit
	GUEST
	for source in "${@:2}"; do
		assert_equal "$(driver "$source" active_source)" "$source"
		symbols "$source" | assert_split
		assert_accounted "$source"
		assert_contains "$(report "$source-kernel" --format=folded)" ';vfs_read;read_zero'
	done
}

@test "with 64 KB pages, clang and kCFI, the module links, and every source profiles" {
	assert_equal "$(grep -cE '^CONFIG_(ARM64_64K_PAGES|CC_IS_CLANG|CFI_CLANG)=y' "$(kernel_of arm64-cfi)/.config")" 3
	links arm64-cfi
	profiles arm64-cfi pmu perf timer
}

@test "without SMP, it links, and profiles ARMv7 by the kernel's frame pointers" {
	grep -x '# CONFIG_SMP is not set' "$(kernel_of armv7-up)/.config"
	links armv7-up
	profiles armv7-up pmu timer
}

# Every arm64 and ARMv7 kernel has CONFIG_OF.
@test "without device-tree support, it links" {
	grep -x '# CONFIG_OF is not set' "$(kernel_of x86)/.config"
	links x86
}

@test "it links where kernel_read is in Android's namespace" {
	local namespace=VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver
	local build=$BATS_TEST_TMPDIR/kernel kernel
	kernel=$(kernel_of arm64-bare)
	cp -rs "$kernel/" "$build"
	rm "$build"/{Module.symvers,Makefile}
	cp "$kernel/Makefile" "$build/"
	sed -E "s/^([^\t]*\tkernel_read\t[^\t]*\t[^\t]*\t).*/\1$namespace/" "$kernel/Module.symvers" \
		>"$build/Module.symvers"
	local make=(env -u MAKEFLAGS make -s -C "$TOP" -j"$(nproc)" O="$BATS_TEST_TMPDIR/objects" ARCH=arm64
		CROSS_COMPILE=aarch64-linux-gnu- KDIR="$build" module)
	grep "kernel_read.*$namespace" "$build/Module.symvers"
	"${make[@]}"

	# A namespace that the module does not import shows that modpost reads this copy.
	sed -i "s/$namespace/OTHER/" "$build/Module.symvers"
	rm "$BATS_TEST_TMPDIR/objects/module/Module.symvers"
	run -2 "${make[@]}"
	assert_contains "$output" 'uses symbol kernel_read from namespace OTHER'
}
