# SPDX-License-Identifier: GPL-2.0
# A busybox with nothing but what configs/least-busybox.txt lists.

least_options() { sed 's/#.*//' "$RIG/configs/least-busybox.txt" | xargs -n 1; }

make_least_busybox() {
	make allnoconfig &&
		least_options | sed 's/.*/s|^# CONFIG_& is not set|CONFIG_&=y|/' | sed -i -f - .config &&
		make oldconfig </dev/null &&
		make -j"$(nproc)" CROSS_COMPILE="$TRIPLE-" CONFIG_PREFIX="$1" install
}

fill_least_busybox() {
	mkdir "$1/source"
	debian_source "$1/source" busybox
	say "building the least busybox, once"
	(
		unset MAKEFLAGS MAKELEVEL O ARCH CC CFLAGS LDFLAGS
		cd "$1/source" && logged "$1.log" make_least_busybox "$1"
	)
	rm -rf "$1/source"
}

least_busybox() { cached "trees/$DEBIAN_ARCH-least-busybox-$(least_options | digest)" fill_least_busybox; }
