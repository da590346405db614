# SPDX-License-Identifier: GPL-2.0
# The command line, and checking the settings that result from it.

# has_magic OFFSET BYTES: whether $VMLINUX holds these, written as for printf.
# shellcheck disable=SC2059
has_magic() {
	value=$(printf "$2")
	[ "$(dd if="$VMLINUX" bs=1 skip="$1" count=4 2>/dev/null | tr -d '\000')" = "$value" ]
}

check_vmlinux() {
	[ "${VMLINUX:-none}" != none ] || return 0
	[ -f "$VMLINUX" ] || die "The specified vmlinux file \"$VMLINUX\" doesn't exist."
	has_magic 0 '\177ELF' && return
	if has_magic 0 '\047\005\031\126'; then
		kind='a uImage'
	elif has_magic 36 '\030\050\157\001'; then
		kind='a zImage'
	elif has_magic 56 ARMd; then
		kind='a raw arm64 Image'
	elif has_magic 514 HdrS; then
		kind='a bzImage'
	elif has_magic 0 '\320\015\376\355'; then
		kind='a FIT image or device tree'
	else
		kind='not an ELF file'
	fi
	die "\"$VMLINUX\" is $kind. Give the ELF file \"vmlinux\" from the top of the kernel's build tree, or use --kallsyms."
}

separate_by() {
	one_of none lib library kernel thread cpu all
	case $new in
	none) SEPARATE_LIB=0 SEPARATE_KERNEL=0 SEPARATE_THREAD=0 SEPARATE_CPU=0 ;;
	lib*) SEPARATE_LIB=1 ;;
	kernel) SEPARATE_LIB=1 SEPARATE_KERNEL=1 ;;
	thread) SEPARATE_THREAD=1 ;;
	cpu) SEPARATE_CPU=1 ;;
	all) SEPARATE_LIB=1 SEPARATE_KERNEL=1 SEPARATE_THREAD=1 SEPARATE_CPU=1 ;;
	esac
}

filter_image() {
	[ "$new" != all ] || return 0
	absolute
	[ -f "$new" ] || refuse "\"$new\" is not a file."
	value=$(readlink -f "$new") || value=$new
	IMAGE_FILTER=${IMAGE_FILTER:+$IMAGE_FILTER,}$value
}

apply_option() {
	origin=$1
	case $1 in
	--event)
		[ -n "$new_events" ] || EVENTS=
		new_events=1
		[ "$2" = default ] || add_event "$2"
		;;
	--frequency) assign TIMER_RATE "$2" && frequency=$TIMER_RATE ;;
	--separate) each_item "none,$2" separate_by ;;
	--image) IMAGE_FILTER='' && each_item "$2" filter_image ;;
	--vmlinux) assign VMLINUX "$2" && check_vmlinux ;;
	--no-vmlinux) VMLINUX=none KERNEL_RANGE= ;;
	--kallsyms) VMLINUX='' KERNEL_RANGE= ;;
	*) assign "$key" "$2" ;;
	esac
}

# Sets $key if option $1 is a setting that takes a value.
setting_key() {
	case $1 in
	--event | --frequency | --separate | --image | --vmlinux) key=special ;;
	ROW_OPTION) key=ROW_KEY ;;
	*) key= ;;
	esac
}

check_log_topic() { one_of all sfile arcs samples module misc ext; }

note_option() {
	case $1 in
	--help) usage && exit ;;
	--version) say 'opcontrol: oprofile @VERSION@' && exit ;;
	--verbose)
		origin=$1 verbose=--verbose${2:+=$2}
		each_item "${2:-all}" check_log_topic
		;;
	--session-dir) other_dir=$2 ;;
	--command) command=${2:-?} ;;
	--setup) setup=1 ;;
	--transient) transient=1 fresh=1 setting=$1 ;;
	--defaults) fresh=1 setting=$1 ;;
	--no-vmlinux | --kallsyms) setting=$1 ;;
	--status) status=1 ;;
	--init | --start | --start-daemon | --dump | --stop | --shutdown | --reset | --save | --snapshot | \
		--deinit | --list-events | --diagnose)
		[ -z "$action" ] || clash=$1
		action=$1 save_as=$2
		;;
	--xen | --active-domains | --s390hwsampbufsize | --note-table-size)
		die "Option \"$1\" is not supported by this OProfile."
		;;
	*)
		[ -n "$key" ] || die "Unknown option \"$1\". See opcontrol --help"
		setting=$1
		;;
	esac
}

apply_if_setting() {
	case $key$1 in --no-vmlinux | --kallsyms | [!-]*) apply_option "$@" ;; esac
}

# each_option FUNCTION ARG...: calls it with each option's long name and its value.
each_option() {
	visit=$1
	shift
	while [ $# -gt 0 ]; do
		option=${1%%=*} argument=
		case $option in
		-s) option=--start ;; -d) option=--dump ;; -t) option=--stop ;;
		-h) option=--shutdown ;; -l) option=--list-events ;; -\?) option=--help ;;
		-v) option=--version ;; -V) option=--verbose ;; -e) option=--event ;;
		-p) option=--separate ;; -c) option=--callgraph ;; -i) option=--image ;;
		-F) option=--frequency ;;
		esac
		setting_key "$option"
		case $1 in *=*) argument=${1#*=} ;; esac
		if [ "$1" = --timeline ] || [ "$1" = --wall ]; then
			argument=on
		elif [ "$1" = --python ]; then
			argument=only
		elif [ -n "$key" ] || [ "$option" = --save ] || [ "$option" = --snapshot ]; then
			case $#:$1 in *=* | 1:*) ;; *) shift && argument=$1 ;; esac
			[ -n "$argument" ] || die "Option \"$option\" needs a value. See opcontrol --help"
		fi
		"$visit" "$option" "$argument"
		case $key$option in
		--verbose | --save | --snapshot | --command | [!-]*) ;;
		*) [ -z "$argument" ] || die "Option \"$option\" takes no value." ;;
		esac
		shift
	done
}

check_combination() {
	[ -z "$clash" ] || die "Option \"$clash\" not valid with other options."
	case $action in
	--start | --start-daemon) return ;;
	'') [ -n "$setting$other_dir" ] || die "No options specified${setup:+ for --setup}." ;;
	--diagnose) ;;
	*) [ -z "$setting$setup" ] || die "Option \"$action\" not valid with other options." ;;
	esac
	for option in ${verbose:+--verbose} ${command:+--command}; do
		die "Option \"$option\" may only be used with --start or --start-daemon"
	done
}

# The source that the driver is to use: ours, or else that of its parameters.
wanted_source() {
	peek /sys/module/oprofile/parameters/timer
	case $value:$SOURCE in
	[1Y]:*) value=timer ;;
	*:auto) peek /sys/module/oprofile/parameters/source || value=auto ;;
	*) value=$SOURCE ;;
	esac
}

# Rewrites $EVENTS in full, and puts seven words for each event in $resolved.
resolve_events() {
	resolved=
	[ -n "$EVENTS" ] || return 0
	wanted_source
	[ "$value$new_events" != timer1 ] ||
		die 'You cannot specify any performance counter events because OProfile is in timer mode.'
	need ophelp
	# shellcheck disable=SC2086
	resolved=$("$value" --resolve $EVENTS) || exit 1
	EVENTS=
	for word in $resolved; do
		case $word in *:*) add_event "$word" ;; esac
	done
	[ ! -d "$FS/0" ] || return 0
	case $EVENTS in
	*:1:1) ;;
	*) die 'Only the timer works here, and it samples kernel and user mode alike.' ;;
	esac
	warn "note: there are no counters here, so the timer stands in for $EVENTS, at $TIMER_RATE Hz."
}

# For operf. A stack costs up to forty flat samples. Without counters, the timer's rate stands.
sample_stacks_less_often() {
	[ -d "$FS/0" ] && locate ophelp || return 0
	resolved=$("$value" --resolve CYCLES:1000000 2>/dev/null) || resolved=
}

check_settings() {
	peek "$FS/buffer_size"
	[ "$BUF_SIZE" = 0 ] || value=$BUF_SIZE
	[ "$BUF_WATERSHED" -lt "$value" ] ||
		die "The buffer watershed ($BUF_WATERSHED) must be less than the buffer size ($value)."
	[ "$UNWIND" != tables ] || need opunwind
	wanted_source
	[ "$SOURCE" = auto ] || [ "$SOURCE" = "$value" ] ||
		die "The driver was loaded with timer=1, so --source=$SOURCE cannot work."
	[ -z "$frequency" ] || apply_frequency
	resolve_events
	[ -z "$command" ] || [ -n "$EVENTS" ] || [ "$CALLGRAPH$WALL" = 0off ] || sample_stacks_less_often
}

# Leaves the kept settings, with those of the command line over them, in the variables.
gather_settings() {
	find_settings
	if [ -n "$fresh" ]; then default_settings; else read_settings "$kept"; fi
	each_option apply_if_setting "$@"
	check_settings
}

change_settings() {
	[ -n "$setting$other_dir" ] || return 0
	[ -z "$transient" ] || die 'Option "--transient" needs a daemon that is not running yet.'
	gather_settings "$@"
	[ -z "$other_dir" ] || value=$(mkdir -p "$SESSION_DIR" 2>&1) ||
		die "Cannot use \"$SESSION_DIR\" as the session directory: ${value##*: }"
	keep_settings "${daemon:+_new}"
	[ -z "$daemon" ] || say 'The profiling daemon is currently active, so changes to the' \
		'configuration will be used the next time you restart oprofile after a --shutdown or --deinit.'
}
