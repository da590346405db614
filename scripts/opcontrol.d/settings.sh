# SPDX-License-Identifier: GPL-2.0
# Checking the settings, and the daemonrc file that keeps them. ROW_ words stand for the
# columns of settings.table: the build repeats such a line for each row.

default_settings() {
	EVENTS=''
	ROW_KEY=ROW_DEFAULT
}

# The checks below work on $new, and blame $origin: an option, or a line of a file.
refuse() { die "$origin: $*"; }

# number LOW HIGH [ALSO]
number() {
	while case $new in 0[0-9]*) ;; *) false ;; esac; do new=${new#0}; done
	case $new in
	'' | *[!0-9]* | ??????????*) ;;
	"${3:-$1}") return ;;
	*) [ "$new" -lt "$1" ] || [ "$new" -gt "$2" ] || return 0 ;;
	esac
	refuse "\"$new\" is not a number from $1 to $2${3:+, or $3}."
}

one_of() {
	for word; do
		[ "$new" != "$word" ] || return 0
	done
	refuse "\"$new\" is not one of: $*."
}

on_or_off() {
	case $new in
	1 | on | yes | true) new=1 ;;
	0 | off | no | false) new=0 ;;
	*) one_of on off ;;
	esac
}

off_on_or_number() {
	case $new in
	off | on) ;;
	0) new=off ;;
	*) number 1 "$1" ;;
	esac
}

hex_range() {
	[ -n "$new" ] || return 0
	for word in "${new%%,*}" "${new#*,}"; do
		case ${word#0x} in
		'' | *[!0-9a-fA-F]* | ?????????????????* | "${new#0x}")
			refuse "\"$new\" is not START,END in hexadecimal."
			;;
		esac
	done
}

# Only an option's path may be relative, and "~" reaches us if the shell left it alone.
absolute() {
	case ${origin%%[!-]*}:$new in
	:/* | --:/*) ;;
	: | --:) refuse 'the path is empty.' ;;
	:* | --:\~*) refuse "\"$new\" is not a full path; ~ and variables are not expanded." ;;
	*) new=${PWD%/}/${new#./} ;;
	esac
	[ "${#new}" -le 4000 ] || refuse 'the path is longer than 4000 characters.'
	[ "$new" = / ] || new=${new%/}
}

kernel_file() { [ "${new:-none}" = none ] || absolute; }

# each_item LIST FUNCTION: calls it with each comma-separated item in $new.
each_item() {
	rest=$1,
	while [ -n "$rest" ]; do
		trim "${rest%%,*}"
		new=$value rest=${rest#*,}
		"$2"
	done
}

add_image() {
	case $new in '' | all) return ;; esac
	absolute
	images=${images:+$images,}$new
}

image_list() {
	images=
	each_item "$new" add_image
	new=$images
}

# assign KEY VALUE: false for an unknown key.
assign() {
	new=$2
	case $1 in
	ROW_KEY) ROW_CHECK ;;
	NR_CHOSEN) number 0 40 ;;
	*) return 1 ;;
	esac
	# Sets a variable by name without eval.
	export "$1=$new"
}

check_event() {
	case $1 in
	*[!A-Za-z0-9_:.-]* | -* | '') refuse "No such event \"$1\"" ;;
	esac
}

add_event() {
	check_event "$1"
	EVENTS="${EVENTS:+$EVENTS }$1"
}

trim() {
	value=${1#"${1%%[![:space:]]*}"}
	value=${value%"${value##*[![:space:]]}"}
}

unquote() {
	trim "$1"
	case $value in
	\"*\" | \'*\') value=${value#?} value=${value%?} ;;
	\"*\"*\#*) value=${value#?} value=${value%\"*\#*} ;;
	\'*\'*\#*) value=${value#?} value=${value%\'*\#*} ;;
	[\"\']*) refuse 'a quotation mark is not closed.' ;;
	\#*) value= ;;
	*) trim "${value%%[[:space:]]\#*}" ;;
	esac
}

read_setting() {
	trim "$1"
	case $value in
	'' | \#* | \;*) return ;;
	*=*) line=${value#export[[:space:]]} ;;
	*) refuse 'expected KEY=value.' ;;
	esac
	trim "${line%%=*}"
	key=$value
	unquote "${line#*=}"
	case $key$value in *[[:cntrl:]]*) refuse 'the line holds a control character.' ;; esac
	# OpenWrt's tr has no character classes.
	# shellcheck disable=SC2018,SC2019
	case $key in *[a-z]*) key=$(say "$key" | tr a-z A-Z) ;; esac
	case $key in
	CHOSEN_EVENTS_[0-9] | CHOSEN_EVENTS_[1-3][0-9])
		[ -z "$value" ] || { check_event "$value" && chosen="${key##*_}=$value $chosen"; }
		;;
	XENIMAGE | XEN_RANGE | ACTIVE_DOMAINS | NOTE_SIZE | S390_*) ;;
	*) assign "$key" "$value" || warn "warning: $origin: ignoring the unknown setting \"$key\"." ;;
	esac
}

# Takes off a byte order mark. read drops NULs, which leaves the ASCII of UTF-16.
decode_line() {
	line=${line#"$utf8_mark"}
	for word in $utf16_marks; do
		case $line in "$word"*) line=${line#"$word"} utf16=1 ;; esac
	done
	case ${utf16:-0}$line in
	1\#*) ;;
	1*[![:print:][:space:]]*) refuse 'this is UTF-16; save the file as UTF-8.' ;;
	esac
}

# Lines end in LF, CRLF or CR.
read_lines() {
	# shellcheck disable=SC2046
	set -- "$1" $(printf '\r \357\273\277 \377\376 \376\377')
	cr=$2 utf8_mark=$3 utf16_marks="$4 $5" utf16='' n=0 unread=''
	while [ -n "$unread" ] || IFS= read -r unread || [ -n "$unread" ]; do
		n=$((n + 1)) origin="$1, line $n" line=${unread%%"$cr"*}
		unread=${unread#"$line"} unread=${unread#"$cr"}
		decode_line
		read_setting "$line"
	done <"$1"
}

# read_settings FILE: parses it; nothing in it is ever run.
read_settings() {
	default_settings
	[ -f "$1" ] || return 0
	[ "$(wc -c <"$1")" -le 65536 ] || die "$1 is larger than 64 KB."
	NR_CHOSEN=40 chosen=''
	read_lines "$1"
	n=0 origin=$1 chosen=" $chosen"
	while [ "$n" -lt 40 ]; do
		value=${chosen#* "$n"=}
		if [ "$value" = "$chosen" ]; then
			:
		elif [ "$n" -lt "$NR_CHOSEN" ]; then
			add_event "${value%% *}"
		else
			warn "warning: $1: ignoring CHOSEN_EVENTS_$n, as NR_CHOSEN is $NR_CHOSEN."
		fi
		n=$((n + 1))
	done
}

print_setting() {
	case $2 in
	*[!A-Za-z0-9_:,./+-]*) say "$1=\"$2\"" ;;
	*) say "$1=$2" ;;
	esac
}

print_settings() {
	n=0
	for word in $EVENTS; do
		say "CHOSEN_EVENTS_$n=$word"
		n=$((n + 1))
	done
	say "NR_CHOSEN=$n"
	print_setting ROW_KEY "$ROW_KEY"
}

write_settings() {
	mkdir -p "${1%/*}" && print_settings >"$1.tmp" && mv -f "$1.tmp" "$1" && return
	rm -f "$1.tmp"
	return 1
} 2>/dev/null

# Sets $kept to the file with the latest settings. $RUN stands in for a read-only /root.
find_settings() {
	if [ -z "$daemon" ] && [ -f "${RC}_new" ]; then
		mv -f "${RC}_new" "$RC" 2>/dev/null
	fi
	for kept in "$RUN/daemonrc" "${RC}_new" "$RC"; do
		[ ! -f "$kept" ] || break
	done
}

# What the daemon runs with, or else would start with.
read_active_settings() {
	find_settings
	if [ -n "$daemon" ] && peek "$RUN/daemon" && [ "${value% *}" = "$daemon" ]; then
		read_settings "$RUN/active"
		return
	fi
	read_settings "$kept"
	[ -n "$daemon" ] || return 0
	# It was started by hand, or before a mount hid $RUN.
	value=$(tr '\000' '\n' <"/proc/$daemon/cmdline" | sed -n 's,^--session-dir=/,/,p')
	SESSION_DIR=${value:-$SESSION_DIR}
}

keep_settings() {
	[ -z "$transient" ] || return 0
	if write_settings "$RC${1:-}"; then
		[ ! -f "$RUN/daemonrc" ] || rm -f "$RUN/daemonrc"
		return
	fi
	[ -f "$RUN/daemonrc" ] ||
		warn "note: $RC is not writable, so settings last until reboot, in $RUN/daemonrc."
	write_settings "$RUN/daemonrc" || die "Cannot write $RUN/daemonrc."
}
