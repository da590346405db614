# SPDX-License-Identifier: GPL-2.0
# The actions that only report.

# unless DEFAULT VALUE TITLE
unless() { [ "$2" = "$1" ] || say "$3: $2"; }

show_settings() {
	read_active_settings
	say "Session-dir: $SESSION_DIR"
	n=0
	for word in $EVENTS; do
		say "Event $n: $word"
		n=$((n + 1))
	done
	separations ' ' library
	say "Separate options: ${value:-none}"
	say "vmlinux file: ${VMLINUX:-(kallsyms)}"
	say "Image filter: ${IMAGE_FILTER:-none}"
	say "Call-graph depth: $CALLGRAPH"
	unless 0 "$BUF_SIZE" 'Buffer size'
	unless 0 "$BUF_WATERSHED" 'CPU buffer watershed'
	unless 0 "$CPU_BUF_SIZE" 'CPU buffer size'
	unless auto "$SOURCE" Source
	unless 1000 "$TIMER_RATE" 'Timer rate'
	unless 1 "$JITTER" Jitter
	unless auto "$UNWIND" Unwind
	unless 16384 "$STACK_COPY_SIZE" 'Stack copy size'
	unless 25 "$CPU_LIMIT" 'CPU limit'
	unless 600 "$SAVE_INTERVAL" 'Save interval'
	unless 65536 "$MEMORY_LIMIT" 'Memory limit'
	unless 16384 "$DISK_LIMIT" 'Disk limit'
	[ "$kept" != "${RC}_new" ] || say "Changed settings wait for a restart in $kept"
}

show_status() {
	[ -e "$FS/reader_pid" ] || (init)
	find_daemon
	peek "$FS/enable"
	case $daemon:$value in
	:*) say 'Daemon not running' ;;
	*:1) say "Daemon running: pid $daemon" ;;
	*) say "Daemon paused: pid $daemon" ;;
	esac
	[ -z "$other_reader" ] || warn "$other_reader"
	(show_settings) || true
}

diagnose() {
	# Opening the buffer runs the self-test.
	if no_reader; then
		gather_settings "$@"
		set_driver
		{ true <"$FS/buffer"; } 2>/dev/null
	fi
	say 'oprofile: @VERSION@'
	say "kernel: $(uname -rvm)"
	for file in cpu_type active_source interrupt; do
		peek "$FS/$file"
		say "$file: $value"
	done
	sed 's/^/pmu: /' "$FS/pmu_info"
	cat "$FS/diagnosis"
	! grep -q '^error: ' "$FS/diagnosis"
}

list_events() {
	need ophelp
	"$value"
}
