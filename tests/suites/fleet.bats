#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Many profiles read as one: choosing, adding up and comparing. Every draw is seeded. No board is needed.
# shellcheck disable=SC1083,SC2153

load ../lib/common
load ../lib/programs
load ../lib/fleet
load ../lib/page

IDLE=$'kernel 6.1\nsymbol 1000 100 cpu_idle\nprogram\nthread 0 swapper/0 swapper/0\nat 1010'

# 30 devices run A, and 20 run B, in which thirty() makes all 10% dearer. Each has six files of
# ten minutes, a third of a day apart. Devices differ in load, by far more than sampling explains.
setup_file() {
	build_versions
	template A A 600 300 100
	template B B 600 400 100
	template spike A 600 300 4100
	awk -v work="$WORK" -v tuesday="$TUESDAY" 'BEGIN {
		for (device = 0; device < 50; device++) {
			version = device < 30 ? "A" : "B"
			load = 0.96 + 0.08 * (device * 7 % 10) / 9
			for (n = 0; n < 6; n++) {
				kind = device == 17 && n == 4 ? "spike" : version
				samples = int(6000 * load * (kind == "spike" ? 5 : kind == "B" ? 1.1 : 1))
				printf "%s/tree/dev%02d/%d.op %d %s/%s 600 %d %d dev%02d version=%s\n", work, device, n,
					tuesday - 86400 + n * 28800, work, kind, samples, device * 6 + n, device, version
			}
		}
	}' >"$WORK/script"
	make_fleet <"$WORK/script"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

tree() { fleet --session-dir="$WORK/tree" "$@"; }
samples_in() { awk "$1 { sum += \$5 } END { print sum }" "$WORK/script"; }
total() { "$@" -n 2>/dev/null | total_samples; }
# The first of the two days, which has no spike.
monday() { tree until:2025-01-06 "$@"; }

@test "a tree, its folders and its files each add up exactly, in every tool" {
	local all
	all=$(samples_in 1)
	assert_equal "$(total tree -l)" "$all"
	assert_equal "$(total fleet -l "$WORK"/tree/*/*.op)" "$all"
	assert_equal "$(total fleet "$WORK"/tree/*/)" "$all"
	assert_equal "$(tree --format=folded | awk '{ sum += $NF } END { print sum }')" "$all"
	assert_contains "$(tree 2>&1)" 'Recorded 300 profiles from 2025-01-06 00:00:00 to 2025-01-07 16:10:00 +0000 on 50 hosts'
	assert_contains "$(loudly opannotate -s -p "$WORK/builds" "$WORK"/tree/dev0[12]/)" shares.c
	assert_contains "$(loudly opstack -p "$WORK/builds" "$WORK"/tree/dev0[12]/)" sixty
	loudly oparchive -p "$WORK/builds" --file=sum.op --session-dir="$WORK/tree"
	assert_equal "$(loudly opreport -nl sum.op)" "$(tree -nl)"
}

@test "each build is named from its own file, and a function is one row" {
	assert_equal "$(tree -nl 2>/dev/null | awk '{ print $NF }' | xargs)" 'sixty thirty ten'
	assert_equal "$(tree -nlw 2>/dev/null | grep -c ' sixty$')" 2
	run -0 opreport -l -p "$WORK/builds/A" --session-dir="$WORK/tree"
	assert_contains "$output" 'does not match the app that was profiled'
	# Archives bring their own.
	for device in 01 02 41; do loudly oparchive -p "$WORK/builds" --file="$device.op" "$WORK/tree/dev$device/0.op"; done
	assert_equal "$(loudly opreport -nl ./*.op)" "$(fleet -nl "$WORK"/tree/dev{01,02,41}/0.op)"
}

@test "since:, until: and label: choose whole profiles" {
	local date tuesday
	tuesday=$(samples_in "\$2 >= $TUESDAY")
	for date in 2025-01-07 2025/1/7 '7 Jan 2025' 'January 7, 2025' '2025-01-06 23:30' 2025-01-07T01:00+01:00 \
		'6 Jan 2025 5 pm' "@$TUESDAY"; do
		assert_equal "$(total tree "since:$date")" "$tuesday"
	done
	assert_equal "$(total tree since:2025-01-07 until:2025-01-07)" "$tuesday"
	assert_equal "$(TZ=EST5 total tree since:2025-01-07)" "$(samples_in "\$2 > $TUESDAY")"
	assert_equal "$(total tree label:version=B)" "$(samples_in '/=B/')"
	assert_equal "$(total tree label:host=dev03 'label:host=dev4*' label:version=A)" "$(samples_in '/dev03/')"
	refuses 'of 300 profiles, none with those labels' opreport --session-dir="$WORK/tree" label:version=C
	for date in 2025-02-30 soon 25:00 '2025-01-07 x'; do refuses 'since: takes a date' opreport "since:$date"; done
	refuses 'label: takes KEY=VALUE' opreport label:version
}

@test "dates are taken relative to now" {
	local now date
	now=$(date +%s)
	# Noon, wherever that is now, so that no midnight falls within the test.
	export TZ=NOON$(($(date -ud "@$now" +%-H) - 12))
	for date in 0 1 2 7 9; do echo "t/$date.op $((now - date * 86400)) $WORK/A 60 $((1 << date)) 1 h"; done | make_fleet
	assert_equal "$(total fleet t/ since:today) $(total fleet t/ since:yesterday) $(total fleet t/ since:6:00)" '1 3 1'
	assert_equal "$(total fleet t/ 'since:3 days ago') $(total fleet t/ until:36h)" '7 644'
	date=$(LC_ALL=C date -d "@$((now - 2 * 86400))" +%A)
	assert_equal "$(total fleet t/ "since:$date" "until:last $date")" 4
	date=$(LC_ALL=C date -d "@$now" +%a)
	assert_equal "$(total fleet t/ "since:last $date")" 135
}

@test "a spike is found by date and device, with its function" {
	run -0 --separate-stderr tree --by=hour
	assert_contains "$output" 'Highest: 2025-01-07 08:00 on host=dev17, 52.0% of a CPU, with 82% of that in ten'
	assert_equal "$(grep -c '^2025-01-0[67] [01][086]:00  *50 .* sixty ' <<<"$output")" 6
	assert_contains "$(tree --by=day 2>&1)" 'Highest: 2025-01-07 Tue on host=dev17'
	assert_equal "$(tree -n --by=hour --by=label:host 2>/dev/null | sort -k6,6gr | awk 'NR == 1 { print $1, $2, $3, $NF }')" \
		'2025-01-07 08:00 dev17 ten'
}

@test "--by=label adds up by value, alone or in another report" {
	assert_equal "$(tree -n --by=label:version 2>/dev/null | awk '{ printf "%s %d %.0f;", $1, $2, 100 * $3 }')" \
		"A 180 $(samples_in '/=A/');B 120 $(samples_in '/=B/');"
	assert_equal "$(tree -nl --by=label:version 2>/dev/null | awk '/ B .* thirty$/ { print $1 }')" \
		"$(tree -nl label:version=B 2>/dev/null | samples_of thirty)"
	assert_contains "$(tree --by=label:colour 2>&1)" '(none)  '
}

@test "idle time is no cost of a period, or of a second" {
	template light A 60 30 10 "$IDLE 900"
	template heavy A 120 60 20 "$IDLE 800"
	printf '%s\n' "light.op $TUESDAY $WORK/light 10 0 0 h" "heavy.op $((TUESDAY + 3600)) $WORK/heavy 10 0 0 h" | make_fleet
	assert_equal "$(fleet -n --by=hour ./*.op | awk '{ print $5, $NF }' | xargs)" '10.00 sixty 20.00 sixty'
	assert_contains "$(fleet --diff --per=second { light.op } { heavy.op })" '(+100.0%)'
	run -0 opreport -p "$WORK/builds" --diff --fail-above=1 { heavy.op } { light.op }
}

@test "a regression is found at its true size between unequal groups" {
	local per found
	for per in --per=run --per=second ''; do
		read -ra found < <(monday --diff ${per:+"$per"} --format=json { label:version=A } { label:version=B } 2>errors | json \
			'100 * it["total"]["change"] / it["total"]["old"], it["total"]["verdict"], it["old"]["runs"], it["new"]["runs"],
			*(row["function"] for row in it["rows"] if row["verdict"] != "unchanged")')
		assert_near "${found[0]}" 10 0.05
		assert_equal "${found[*]:1}" 'grew 90 60 thirty'
	done
	assert_contains "$(<errors)" 'the sides have 90 and 60 profiles, of 54000.0 and 36000.0 s, so costs are per second and not totals'
	run -3 opreport -p "$WORK/builds" --session-dir="$WORK/tree" --diff --fail-above=5 until:2025-01-06 { label:version=A } { label:version=B }
}

@test "twenty splits of one version find nothing, though its devices differ" {
	local seed sides
	for seed in {1..20}; do
		read -ra sides < <(split_devices "$seed" dev%02d)
		assert_lacks "$(monday --diff --per=second --fail-above=0 "${sides[@]}" 2>/dev/null | grep -v unchanged | tail -n +3)" ' '
	done
}

@test "two runs against one are compared per run, and the gate allows for the spread of runs" {
	local run
	for run in a:1000 b:1004 c:1320 d:900 e:1100 f:950 g:1150 h:1050; do
		printf '%s\n' 'event CPU_CYCLES 1000' 'anon 1' program "at 10 ${run#*:}00" | make_session runs "${run%:*}"
	done
	run -0 opreport --session-dir=runs --diff { session:a,b } { session:c }
	assert_contains "$output" 'so costs are per run and not totals'
	assert_contains "$output" 'CPU_CYCLES per run: old 100200000, new 132000000, change +31800000 (+31.7%)'
	assert_contains "$output" ': grew'
	run -3 opreport --session-dir=runs --diff --fail-above=5 { session:a } { session:e }
	# Each side's mean has a variance of 1e14 / 3, and t is 6.6202 for 4 degrees of freedom.
	run -0 opreport --session-dir=runs --diff --fail-above=5 { session:d,a,e } { session:f,h,g }
	assert_contains "$output" 'change +5000000 (+5.0%), noise 540537'
	run -1 opreport --session-dir=runs --diff --per=second { session:a } { session:e }
	assert_contains "$output" 'does not say how long it ran'
}

@test "a damaged file costs only itself, and a repeat counts once" {
	local all
	cp -r "$WORK/tree/dev01" one
	all=$(total fleet one/)
	cp -r "$WORK/tree/dev01" one/again && ln -s . one/loop && gunzip <one/0.op >one/plain.op
	head -c 300 "$WORK/tree/dev02/0.op" >one/cut.op
	gunzip <"$WORK/tree/dev02/1.op" | sed 's/CPU_CYCLES/CPU_CYCLEZ/' >one/flipped.op
	echo "one/early.op 100 $WORK/A 60 0 0 h" | make_fleet
	run -0 --separate-stderr opreport -n -p "$WORK/builds" --session-dir=one until:2030-01-01
	assert_equal "$(total_samples <<<"$output")" "$all"
	assert_contains "$stderr" 'one/cut.op is truncated'
	assert_contains "$stderr" 'one/flipped.op cannot be read'
	assert_contains "$stderr" '7 of the files repeat others'
	assert_contains "$stderr" "1 profiles are left out, as their board's clock had not been set"
	# A file of another day is not unpacked, so its damage is not met.
	gunzip <"$WORK/tree/dev02/2.op" | cat - /dev/zero | head -c 20000 | gzip | head -c -9 >one/monday.op
	assert_contains "$(fleet one/ until:2025-01-06 2>&1)" monday.op
	assert_lacks "$(fleet one/ since:2025-01-07 2>&1)" monday.op
}

@test "the page finds the spike, keeps labels as text, and has opreport's noise" {
	local label=$'<img/src=x/onerror=alert(1)>\e[31m' shown='<img/src=x/onerror=alert(1)>\x1b[31m'
	printf '%s\n' "odd/1.op $TUESDAY $WORK/A 60 0 0 h v=$label" "odd/2.op $TUESDAY $WORK/A 60 9 0 h v=2" | make_fleet
	assert_contains "$(fleet odd/ --by=label:v)" "$shown "
	assert_contains "$(fleet odd/1.op 2>&1)" "Labels: v=$shown"
	fleet odd/ --format=html -o odd.html
	monday --diff --format=html -o diff.html { label:version=A } { label:version=B }
	browse_page tree <<-SCRIPT
		print one("#period-figures").textContent
		click one("#period-bars .chosen")
		print one("#selected").textContent
		print one("#period-words").textContent
		key ArrowLeft
		print one("#period-figures").textContent.slice(0, 16)
		page odd.html
		print one("#period-figures").textContent
		page diff.html
		print figures()
	SCRIPT
	assert_contains "${lines[0]}" 'Busiest is host=dev17: 52.0% of a CPU, 82.'
	assert_equal "${lines[1]}" ten
	assert_equal "${lines[2]}" 'since:2025-01-07T08:00+0000 until:2025-01-07T09:00+0000 label:host=dev17'
	assert_equal "${lines[3]}" '2025-01-07 00:00'
	assert_contains "${lines[4]}" "Busiest is v=$shown"
	output=${lines[5]} assert_figures
}
