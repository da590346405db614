# SPDX-License-Identifier: GPL-2.0
# Default call graphs of programs that are hard on the unwinder; and this machine's time to annotate one.
variants=(arm64 armv7)

measure() {
	local began go_arch=${1/armv7/arm}
	"$RIG/need-packages" test-names test-stacks
	GOCACHE=$build/go GOARCH=$go_arch GOFLAGS='' CGO_ENABLED=0 \
		/usr/bin/go build -o "$files/chain" "$RIG/../stacks/chain.go"
	on_board "$1" --memory 2048 --package clang-14 --package redis-server --package redis-tools \
		--add "$RIG/../stacks/debian:work/debian" --add "$files/chain" <<-'GUEST'
		compile='clang-14 -O2 -S -o /dev/null compiled.c'
		# The most that opunwind holds, apart from the pages of files, which the kernel can take back.
		while usleep 20000; do
			for pid in $(pidof opunwind); do grep RssAnon "/proc/$pid/status" || :; done
		done >unwinder.memory 2>/dev/null &
		by_operf clang -g $compile
		kill $!
		result unwinder_kb "$(awk '$2 > most { most = $2 } END { print most }' unwinder.memory)"
		by_operf redis -g sh -c '. debian/guest.sh; run_redis 200'
		by_operf go -g sh -c 'for _ in 1 2 3 4 5 6 7 8 9 10; do ./chain; done'
		operf --top=0 -d /out/clang.flat --event=CPU_CYCLES:100000 $compile 2>/dev/null
	GUEST
	began=${EPOCHREALTIME/[.,]/}
	opannotate --assembly --session-dir="$files/clang.flat" --root="$files/root" 'image:*libLLVM*' \
		>"$files/assembly" 2>/dev/null
	result annotate_us $((${EPOCHREALTIME/[.,]/} - began))
	figures <<-'AWK'
		figure("lost", r("clang.lost") + r("redis.lost") + r("go.lost"))
		figure("unwinder_kb", r("unwinder_kb"))
		figure("annotate_s", r("annotate_us") / 1e6)
	AWK
}
