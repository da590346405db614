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
	unless ROW_DEFAULT "$ROW_KEY" 'ROW_TITLE'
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
	[ -n "$daemon" ] || warn_if_daemon_died
	(show_settings) || true
}

diagnose() {
	if no_reader; then
		gather_settings "$@"
		set_driver
		run_self_test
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
