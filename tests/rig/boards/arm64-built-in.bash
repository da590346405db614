# SPDX-License-Identifier: GPL-2.0
# The bare kernel without module support, and the driver built into it.
use_architecture arm64
BUILT_IN=1

# Hard links make a copy of the source that add-to-kernel may change.
fill_built_in_tree() {
	local dir=$1 source
	source=$(kernel_source 6.1)
	cp -al "$source" "$dir/linux"
	"$TOP/scripts/kernel/add-to-kernel" "$dir/linux"
	{ grep -v CONFIG_MODULE "$RIG/configs/bare.config" && echo CONFIG_OPROFILE2=y; } >"$dir/config"
	configure_tiny_kernel "$dir/linux" "$dir/build" "$dir/config"
}

# Checkouts share the tree, so each keeps its own copy of the image.
link_built_in_kernel() {
	local tree
	tree=$(cached "kernels/built-in-$(digest <"$RIG/configs/bare.config")" fill_built_in_tree)
	(
		flock 6
		"$TOP/scripts/kernel/add-to-kernel" "$tree/linux"
		find "$tree/linux/drivers/oprofile2" -name '*.[ch]' -exec touch {} +
		compile_kernel "$tree/build" Image
		cp "$tree/build/arch/arm64/boot/Image" "$1/image"
		ln -sfn "$tree/build" "$1/build"
	) 6>"$tree/lock"
}

board_kernel() {
	local dir=$BUILD/$board
	[[ -e $dir/image ]] || say "building Linux with the driver in it; the first time takes some minutes"
	building_in "$dir" unless_current "$dir" "Kbuild kmod oprofilefs scripts/kernel" \
		link_built_in_kernel "$dir"
	echo "$dir"
}
