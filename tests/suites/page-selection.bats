#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The HTML report says which samples it shows, and its last line gives the same figures.
# shellcheck disable=SC1083

load ../lib/common
load ../lib/programs
load ../lib/known
load ../lib/page

RUNNING=0 ASLEEP=3 DORMANT=5
# Each character of it means something to a shell, a pattern or a list. As a pattern, it matches its rival too.
AWKWARD=$'a,*\' $x\e\xff'
RIVAL=$'a,b\' $x\e\xff'

# Two processes, an idle CPU and three events, from 1 s to 2 s, with a mark and losses around 1.5 s.
service_samples() {
	local parsing rendering clearing
	parsing=$(frames 'parse();' parsing 'sink ^= 5' @) rendering=$(frames 'render();' 'shade(2)' 'sink += depth' @)
	clearing=$(frames 'render();' 'shade(2)' 'sink += depth' kernel @)
	cat <<-SCRIPT
		depth 16
		run 86400 board ./known --serve
		stat enabled_ns 1000000000
		stat sample_received 1190
		stat sample_lost_overflow 100
		lost 1000000000 1400000000 0
		lost 1400000000 1600000000 100
		lost 1600000000 2000000000 0
		kernel 6.1.0
		symbol 1000 40 clear_page
		symbol 2000 40 idle_loop
		program
		event CPU_CYCLES 1000000 0 1000000
		time 1000000000
		thread 0 swapper swapper
		at 2000 200
		file $WORK/known /bin/known
		program
		task -1 -1 0
		thread 7 server server
		${parsing/@/270}
		thread 8 server $AWKWARD
		${rendering/@/30}
		mark late
		task -1 -1 1
		thread 9 server $RIVAL
		${clearing/@/20}
		file $WORK/known /bin/other
		program
		thread 10 client client
		${rendering/@/480}
		event CPU_CYCLES 2000000 0 2000000
		time 1400000000
		${parsing/@/90}
		wall 7000000
		time 1003000000
		state $RUNNING
		${rendering/@/60}
		state $ASLEEP
		${clearing/@/80}
		time 1003000000
		thread 11 client idler
		state $DORMANT
		${clearing/@/140}
	SCRIPT
}

setup_file() {
	cd "$WORK" && make_known_sessions
	ln -s plain/root 'the root'
	service_samples | make_session "a user's"
	service_samples | make_session "a user's" late
	service_samples | grep -v '^time\|^mark' | make_session "a user's" untimed
}

setup() { cd "$WORK" || return; }

# page NAME WORD...: made with relative paths, which the last line cannot use.
page() { loudly opreport --session-dir="a user's" --root='the root' --format=html -o "$BATS_TEST_TMPDIR/$1" "${@:2}" 2>/dev/null; }

@test "the last line gives the page's figures, for each kind of selection that it was made with" {
	local words script=()
	oparchive --session-dir="a user's" --root='the root' --file=service.op 2>/dev/null
	while read -ra words; do
		page "${#script[@]}.html" "${words[@]}"
		script+=("page $BATS_TEST_TMPDIR/${#script[@]}.html" 'print figures()')
	done <<-'SELECTIONS'
		session:late around:late
		session:untimed,late event:CPU_CYCLES count:2000000
		process:serv* --no-idle
		event:WALL state:asleep thread:client,idler
		cpu:1 time:1.45- image:other
		./known -x --separate=kernel -D short
		service.op to:late image-exclude:other
	SELECTIONS
	browse "$BATS_TEST_TMPDIR/0.html" < <(printf '%s\n' "${script[@]}")
	assert_equal "${#lines[@]}" 7
	assert_figures
}

@test "so it does for each choice in the page, which takes the place of the tags of its kind" {
	page whole.html
	page part.html around:late within:0.2003 process:c* state:asleep
	browse "$BATS_TEST_TMPDIR/whole.html" <<-SCRIPT
		click one("#idle")
		print figures()
		click all("#track-names button").find(name => name.textContent.includes("*"))
		print figures()
		open #event=CPU_CYCLES:2000000&range=1.5-9
		print figures()
		open #process=server&range=1.3-1.45
		print figures()
		open #range=1.7-1.9
		print figures()
		open #event=WALL&state=asleep&thread=idler
		print figures()
		page $BATS_TEST_TMPDIR/part.html
		print figures()
		open #thread=idler
		print figures()
		open #range=1-1.3305&state=all
		print figures()
		open #range=1.6738-2&state=all
		print figures()
	SCRIPT
	assert_contains "${lines[1]}" '["30 samples'
	# A quarter of the lossy 0.2 s: 25 lost, beside 150 and 25 samples of the two events.
	assert_contains "${lines[3]}" '"12.5% of this time lost"'
	assert_contains "${lines[4]}" '"0% of this time lost"'
	assert_figures
}

@test "a page says which run and part it shows, and that few samples are too few" {
	TZ=UTC page part.html session:late around:late within:0.019 --no-idle
	browse "$BATS_TEST_TMPDIR/part.html" <<-'SCRIPT'
		window 1024 640 light
		print texts("#about span").join("|")
		print ["#about .part", "#about .period", "footer"].map(one).map(each => each.scrollWidth <= each.clientWidth)
		print [one(".figure").className, texts(".figure")[0], all(".figure.good").length]
		print ["chance can move a share by 16 points", "were lost"].every(text => one("#remarks").textContent.includes(text))
		print one("#code").getBoundingClientRect().right - one("#source .code").getBoundingClientRect().left >= 280
	SCRIPT
	assert_equal "$output" 'Only session:late around:late within:0.019 --no-idle|One sample every 1,000,000 CPU_CYCLES|ARM Cortex-A9 at 996 MHz|Recorded 1970-01-02 00:00:00 +0000 on board: ./known --serve
[true, true, true]
["figure doubt", "38 samples, 38 ms of CPU, too few to rely on", 0]
true
true'
}

@test "the boxes show the range that the figures are for, and a link in a new tab keeps it" {
	local shown='[one("#from").value, one("#to").value, texts(".figure b")[0], one("#length").className]'
	page whole.html
	browse "$BATS_TEST_TMPDIR/whole.html" <<-SCRIPT
		run choose("to", "1.9005")
		run choose("from", "1,5505")
		print $shown
		run choose("from", "abc")
		print $shown
		run choose("from", "1.95")
		print $shown
		follow find("#functions a", "render")
		print [...$shown, one("#selected").textContent]
	SCRIPT
	assert_equal "$output" '["1.550500", "1.900500", "350", ""]
["1.550500", "1.900500", "350", "doubt"]
["1.550500", "1.900500", "350", "doubt"]
["1.550500", "1.900500", "350", "", "render"]'
}

@test "wall time with no timeline opens on each thread's states, and a comparison names its runs and cuts" {
	page wall.html session:untimed
	TZ=UTC page diff.html --diff { session:./plain/samples/current } { session:late count:2000000 }
	browse "$BATS_TEST_TMPDIR/wall.html" <<-SCRIPT
		print [one("#event").value, one("#selected").textContent, ...texts("#thread-bars :is(button, output, span)")]
		click one("#thread-bars button")
		print one("#thread").value
		page $BATS_TEST_TMPDIR/diff.html
		print texts("#about span").map(text => text.trim())
		print [texts(".figure").at(-1), one("#remarks").textContent.includes("Old: 10.0% of stacks are cut: they reached")]
		print figures()
	SCRIPT
	assert_equal "$(head -n 4 <<<"$output")" '["WALL", "shade", "client", "980 ms", "Running 42.9%", "Asleep 57.1%"]
client
["Old: session:./plain/samples/current.", "New: session:late count:2000000. Recorded 1970-01-02 00:00:00 +0000 on board: ./known --serve"]
["10.0% of old stacks are cut", true]'
	output=${lines[4]} assert_figures
}

@test "long names that differ only in the middle are told apart, and leave room for the figures" {
	local key offset=0
	{
		printf '%s\n' 'event CPU_CYCLES 1000' 'kernel 6.1.0' program
		for key in 'int, std::less<int>' 'long, std::less<long>' 'long, std::greater<long>'; do
			echo "symbol $((++offset))00 10 void store::Index<std::allocator<std::pair<std::string, store::Record> >," \
				"$key, store::DefaultPolicy>::insert(std::string const&, store::Record const&)"
			echo "at ${offset}00 $((offset * 500))"
		done
	} | make_session "a user's" templates
	page long.html session:templates
	browse "$BATS_TEST_TMPDIR/long.html" <<-'SCRIPT'
		window 1024 640 light
		print texts("#functions a").map(text => /greater|less<long|int,/.exec(text)?.[0])
		print all("#functions a").every(name => name.getBoundingClientRect().right <= one("main .panel").getBoundingClientRect().right)
		print one("#where").scrollWidth <= one("#where").clientWidth
		print figures()
	SCRIPT
	assert_equal "${lines[*]:0:3}" '["greater", "less<long", "int,"] true true'
	assert_contains "${lines[3]}" 'long, std::greater<long>, store::DefaultPolicy>::insert'
}
