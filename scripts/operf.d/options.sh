# SPDX-License-Identifier: GPL-2.0
# The command line. ROW_OPTION stands for each option of settings.table.

# Sets $command_line, for the session to record. The daemon keeps 4096 bytes of it.
quote_command_line() {
	command_line=operf
	for word; do
		case $word in
		*\'*) word=\"$word\" ;;
		'' | *[!A-Za-z0-9_@%+=:,./-]*) word=\'$word\' ;;
		esac
		command_line="$command_line $word"
		[ "${#command_line}" -gt 4096 ] || continue
		command_line=$(printf %.4096s "$command_line")
		return
	done
}

need_number() {
	case $value in
	'' | *[!0-9]* | 0?* | ??????????*) die "$option needs a number, not \"$value\"" ;;
	esac
}

# Values in $settings hold no blanks, so that it can be split into words.
add_setting() {
	case $1 in *[[:space:]]*) die "$option takes no blanks" ;; esac
	settings="$settings $1"
}

add_events() {
	value=$value,
	while [ -n "$value" ]; do
		add_setting "--event=${value%%,*}"
		value=${value#*,}
	done
}

takes_value() {
	case $option in --callgraph | --timeline | --wall | --python) return 1 ;; esac
	case $option in
	-[edkpoF] | --event | --events | --vmlinux | --pid | --top | --output | --frequency) ;;
	ROW_OPTION) ;;
	*) return 1 ;;
	esac
}

take_option() {
	case $option in
	-e | --event | --events) add_events ;;
	-g | --callgraph) add_setting "--callgraph=${value:-64}" ;;
	--timeline) add_setting "--timeline=${value:-on}" ;;
	--wall) wall=${value:-on} && add_setting "--wall=$wall" ;;
	--python) python=${value:-only} ;;
	-d | --session-dir) session=$value ;;
	-k | --vmlinux) vmlinux=$value ;;
	-o | --output) output=$value ;;
	-F | --frequency) add_setting "--frequency=$value" ;;
	-p | --pid) pid=$value ;;
	--top) need_number && top=$value ;;
	-a | --append) append=1 ;;
	-s | --system-wide) system_wide=1 ;;
	-c | --separate-cpu) separate=$separate,cpu ;;
	-t | --separate-thread) separate=$separate,thread ;;
	--paused) paused=1 ;;
	# There is no conversion to put off.
	-l | --lazy-conversion) ;;
	-h | -\? | --help) usage && exit ;;
	-v | --version) echo 'operf: oprofile @VERSION@' && exit ;;
	*)
		takes_value || die "unknown option \"$option\"; see --help"
		add_setting "$option=$value"
		;;
	esac
}
