# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Default call graphs of programs that are hard on the unwinder. It follows measuring.sh.

compile='clang-14 -O2 -S -o /dev/null compiled.c'

# The most that opunwind holds, apart from the pages of files, which the kernel can take back.
watch_unwinder() {
	while usleep 20000; do
		for pid in $(pidof opunwind); do
			grep RssAnon "/proc/$pid/status" || :
		done
	done >unwinder.memory 2>/dev/null
}

watch_unwinder &
# shellcheck disable=SC2086
by_operf clang -g $compile
kill $!
result clang.unwinder_kb "$(awk '$2 > most { most = $2 } END { print most }' unwinder.memory)"
by_operf redis -g sh -c '. debian/guest.sh; run_redis 200'
by_operf go -g sh -c 'for _ in 1 2 3 4 5 6 7 8 9 10; do ./chain; done'
# For opannotate, on the host.
# shellcheck disable=SC2086
operf --top=0 -d /out/clang.flat $compile 2>/dev/null
