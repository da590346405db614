#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The HTML report, on recorded timelines: from a missed deadline to its line.

load ../lib/common
load ../lib/programs
load ../lib/stacks
load ../lib/python
load ../lib/page

setup_file() {
	boot_python arm64-bare arm64 3.11 --shift 2 --workload moments <<-'SCRIPT'
		record control '--event=CPU_CYCLES:500000 --callgraph=16 --wall=1000 --timeline=1' ./moments control
		step python operf -d /out/python -g -F 2000 --timeline python3 late.py
		starved() {
			./moments control &
			kill -s STOP "$(cat /dev/oprofile/reader_pid)" && sleep 0.5 && kill -s CONT "$(cat /dev/oprofile/reader_pid)"
			sleep 1 && kill $!
		}
		record starved '--event=CPU_CYCLES:50000 --event=INST_RETIRED:100000 --cpu-limit=2 --cpu-buffer-size=256
			--callgraph=16 --unwind=fp --wall=200 --timeline' starved
	SCRIPT
}

# The snapshot is a second long, and the miss is in the 25 ms before its mark.
@test "dragging up to the mark shows the culprit as the widest frame, and a click leads to its line" {
	browse_page report control session:late <<-'SCRIPT'
		print widestOf("compact_log", "telemetry", "pid_step")
		drag beforeMark(24)
		print widestOf("compact_log", "telemetry", "pid_step")
		print one("#selected").textContent
		click find(".frame", "compact_log")
		print texts("#source .hottest .code")[0]
		print inSight(one("#source .hottest td")) && inSight(one("#instructions .hottest td"))
	SCRIPT
	assert_equal "$output" 'telemetry
compact_log
compact_log
WORK(compact_log, 20007)
true'
}

@test "so it does for a wait on a lock, and for a line of Python" {
	browse_page report control session:late <<-'SCRIPT'
		focus one("#event")
		key End
		click all("#track-names button").find(name => name.textContent.startsWith("control "))
		drag beforeMark(16)
		print texts("#states span").length
		click find(".frame", "main")
		print texts("#source .hottest .code")[0].trim()
	SCRIPT
	assert_equal "$output" '4
pthread_mutex_lock(&lock);'
	browse_page report python <<-'SCRIPT'
		drag beforeMark(24)
		print widestOf("rebuild", "steady")
		click find(".frame", "rebuild")
		print texts("#source .hottest .code")[0].trim()
		print texts(".frame").includes("_PyEval_EvalFrameDefault")
		click one("#interpreter")
		print [texts(".frame").includes("_PyEval_EvalFrameDefault"), one("#selected").textContent]
	SCRIPT
	assert_equal "$output" 'rebuild
table = [i * i for i in range(20000)] + sorted(SHUFFLED)
false
[true, "rebuild"]'
}

@test "all three can be done by keyboard alone, at 1024 by 640, in both themes" {
	local theme around='focus one("#marks")
		key ArrowDown
		focus one("#lanes")'
	local line='print [one("#selected").textContent, texts("#source .hottest .code")[0].trim(), inSight(one("#source .hottest td")), leastContrast() >= 4.5]'
	for theme in light dark; do
		browse_page report control session:late <<-SCRIPT
			window 1024 640 $theme
			$around
			key + ArrowRight ArrowRight
			focus one("#flame-window")
			descend compact_log
			$line
			focus one("#event")
			key End
			focus one("#thread")
			key c o
			focus one("#flame-window")
			descend main
			$line
		SCRIPT
		assert_equal "$output" '["compact_log", "WORK(compact_log, 20007)", true, true]
["main", "pthread_mutex_lock(&lock);", true, true]'
		browse_page report python <<-SCRIPT
			window 1024 640 $theme
			$around
			key + + ArrowLeft ArrowLeft
			focus one("#flame-window")
			descend rebuild
			$line
		SCRIPT
		assert_equal "$output" '["rebuild", "table = [i * i for i in range(20000)] + sorted(SHUFFLED)", true, true]'
	done
}

@test "every figure equals opreport's for each event, thread and range, with lost and throttled samples" {
	assert_between "$(driver starved sample_lost_overflow)" 1 1000000
	assert_between "$(driver starved sample_throttled)" 1 1000000
	browse_page report starved < <(for event in Home 'Home ArrowDown' End; do
		printf '%s\n' open 'focus one("#event")' "key $event" 'print figures()' 'drag across(0.5, 0.9)' 'print figures()' \
			'focus one("#thread")' 'key l o' 'print figures()' 'click one("#all-time")' 'print figures()'
	done && printf '%s\n' 'focus one("#state")' 'key a' 'print figures()' 'key End' 'focus one("#thread")' 'key Home' 'print figures()')
	assert_equal "$(grep -c 'thread:logger time:' <<<"$output")" 3
	assert_figures
	browse_page report python <<-'SCRIPT'
		print figures()
		drag across(0.4, 0.8)
		print figures()
		click one("#interpreter")
		print figures()
	SCRIPT
	assert_figures
}

@test "a link restores the event, thread, range, magnification and tracks" {
	local shown='JSON.stringify([figures(), texts("#track-names button"), texts(".tick"), one("#shade").style.cssText])'
	browse_page report control session:late <<-SCRIPT
		click one("#idle")
		click one(".mark")
		click one("#magnify")
		click one("#by-cpu")
		print $shown
		reload
		print $shown
	SCRIPT
	assert_equal "${lines[0]}" "${lines[1]}"
	assert_contains "$output" '["CPU 0"]'
	assert_contains "$output" '--no-idle session:late event:CPU_CYCLES time:'
}
