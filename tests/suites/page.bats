#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The HTML report, on sessions whose every count is known.

load ../lib/common
load ../lib/programs
load ../lib/known
load ../lib/page

setup_file() {
	make_known_sessions
	"$TOP/tests/page/make-large" "$(dirname "$(command -v oprofiled)")" "$WORK/large"
	opreport --session-dir="$WORK/large" --format=html -o "$WORK/large.html" 2>/dev/null
}

@test "in Chromium, a click zooms the flame graph and search highlights" {
	browse_known plain <<-'SCRIPT'
		print find(".frame", "parse").style.width
		click find(".frame", "parse")
		print all(".frame").map(frame => frame.textContent + " " + Math.round(parseFloat(frame.style.width)))
		click one("#reset")
		print find(".frame", "parse").style.width
		click one("#search")
		type HASH
		print all(".frame.match").map(frame => frame.textContent)
		print new Set(all(".frame.match").map(frame => getComputedStyle(frame).backgroundColor)).size
		print matched.textContent
		click one("#invert")
		print all(".frame").filter(frame => frame.style.top === "19px").map(frame => frame.textContent)[0]
	SCRIPT
	assert_equal "$output" '15%
["all 100", "known 100", "main 100", "parse 100", "hash 67"]
15%
["hash", "hash", "hash"]
1
60.0% of samples match
hash'
}

@test "in Chromium, the table sorts, and a function leads to its callers and its source" {
	browse_known events <<-'SCRIPT'
		print texts(".figure").includes("90.0% of stacks are whole") && remarks.textContent.includes("--callgraph")
		print all("#functions a").map(link => link.textContent).join(" ")
		click find("th button", "Inclusive")
		print all("#functions a").map(link => link.textContent).join(" ")
		click find("#functions a", "parse")
		print all("#source .hottest td").map(cell => cell.textContent)
		click find("#callees a", "hash")
		print all("#callers td").map(cell => cell.textContent)
		focus one("#event")
		key ArrowDown
		print find(".frame", "parse").style.width
	SCRIPT
	assert_equal "$output" 'true
hash shade clear_page parse render main
main shade render hash parse clear_page
["", "10010.0%", "33", "    hash(); /* parsing */"]
["50083.3%", "shade", "10016.7%", "parse"]
100%'
}

@test "in Chromium, hostile names and sources are text" {
	browse_known hostile <<-'SCRIPT'
		click find(".frame", "render")
		click all("#functions a")[0]
		print one("#selected").textContent
		print one("#source").innerText
		print document.title
		print all("script, img").length
	SCRIPT
	assert_equal "${lines[0]}" "$HOSTILE_SHOWN"
	assert_contains "${lines[1]}" "$HOSTILE_SHOWN/known.c"
	assert_contains "$output" "/* </script><script>alert(1)</script> */"
	assert_contains "${lines[-2]}" '<img src=x onerror=alert(1)>";\x1b\xff'
	assert_equal "${lines[-1]}" 2
}

@test "the share that is named is the chosen event's, and survives leaving the page" {
	browse_page opreport --session-dir="$TOP/tests/formats/session-1" --root="$TOP/tests/formats/root" <<-'SCRIPT'
		print texts(".figure")[1]
		focus one("#event")
		key ArrowDown /
		type sixty
		leave
		print texts(".figure")[1]
		print [one("#event").selectedIndex, one("#search").value, texts("#functions a")]
	SCRIPT
	assert_equal "$output" '99.1% have a symbol
91.0% have a symbol
[1, "sixty", ["sixty"]]'
}

@test "Back, reload and a link restore the zoom, function, order and search, and invent none" {
	local shown='[texts(".outer").length, one("#selected").textContent, texts("#functions a")[0], one("#search").value]'
	browse_known plain <<-SCRIPT
		click find("th button", "Inclusive")
		click find(".frame", "render")
		click one("#search")
		type s
		type h
		print $shown
		reload
		print $shown
		back
		print $shown
		back
		print $shown
		open #sort=name&first=callees
		print [...$shown, row(1)[0].textContent]
	SCRIPT
	assert_equal "$output" '[3, "render", "shade", "sh"]
[3, "render", "shade", "sh"]
[3, "render", "main", ""]
[0, "hash", "main", ""]
[0, "hash", "clear_page", "", "hash"]'
}

@test "a search marks the frames that lead to matches beside the zoom, and Enter selects the first" {
	browse_known plain <<-'SCRIPT'
		click find(".frame", "parse")
		key /
		type shade
		print [texts(".match"), all(".match").some(inSight), matched.textContent]
		key Enter
		print one("#selected").textContent
	SCRIPT
	assert_equal "$output" '[["known", "main"], true, "82.0% of samples match, above this zoom"]
shade'
}

@test "a cut is shown as a caller, and a flat profile says that it has none" {
	browse_known plain <<-'SCRIPT'
		click find("#functions a", "shade")
		print texts("#callers .name")
		click find("#functions a", "main")
		print callers.textContent
	SCRIPT
	assert_equal "$output" '["render", "shade", "[stack cut: depth]"]
It is outermost.'
	printf '%s\n' 'event CPU_CYCLES 100000' "file $WORK/known /bin/known" program "$(frames 'sink = 1' 5)" |
		make_session "$WORK/flat"
	browse_page opreport --session-dir="$WORK/flat" --root="$WORK/plain/root" <<<'print callers.textContent'
	assert_equal "$output" 'There are no call graphs.'
}

@test "stripped code has its instructions, and remarks give remedies, largest first" {
	install -D -s --strip-program="$ARM64-strip" "$WORK/known" "$WORK/stripped/bin/known"
	browse_page opreport --session-dir="$WORK/plain" --root="$WORK/stripped" <<-'SCRIPT'
		click one("summary")
		print texts("#remarks li").map(text => text.replace(/ .*\. (\w+) .*/, " $1"))
		print all("#remarks li").every(inSight)
		key Escape
		print one("#instructions .hottest small").textContent
	SCRIPT
	assert_equal "${lines[0]}" '["88.0% Install", "10.0% Raise"]'
	assert_equal "${lines[*]:1}" 'true 400'
}

@test "every figure equals opreport's" {
	browse_known events <<-'SCRIPT'
		print figures()
		click find("#functions a", "shade")
		print figures()
		focus one("#event")
		key ArrowDown
		print figures()
	SCRIPT
	assert_figures
}

@test "the keyboard reaches a frame, a row and its callers, and keeps its place" {
	browse_known plain <<-'SCRIPT'
		window 1024 640 dark
		focus one("#flame-window")
		key ArrowDown ArrowDown ArrowDown ArrowRight
		print pointed.textContent
		key Enter /
		type x
		key Escape
		print [texts(".outer"), one("#search").value]
		focus one("#functions tbody")
		key Home ArrowDown Enter
		print [document.activeElement.textContent, one("#selected").textContent]
		key Tab
		print one("#callers").contains(document.activeElement)
		key Enter
		print [one("#selected").textContent, one("#callers").contains(document.activeElement)]
	SCRIPT
	assert_equal "$output" '15.0%, 150 samples: parse in known
[["all", "known", "main"], ""]
["shade", "shade"]
true
["render", true]'
}

@test "a double click zooms once, and dimmed frames can be read in both themes" {
	browse_known plain <<-'SCRIPT'
		double find(".frame", "parse")
		print [one("#selected").textContent, texts(".outer").length]
		key Escape /
		type hash
		print leastContrast() >= 4.5
		window 1024 640 dark
		print leastContrast() >= 4.5
	SCRIPT
	assert_equal "$output" '["parse", 3]
true
true'
}

@test "a small window holds every panel, whole names, and lines that scroll sideways" {
	browse "$WORK/large.html" <<-'SCRIPT'
		window 1024 640 light
		print [document.documentElement.scrollHeight, document.documentElement.scrollWidth]
		print ["#pointed", "#selected", "#listed", "footer"].map(one).every(inSight)
		print all("#functions a").filter(name => name.scrollWidth > name.clientWidth).length
		click all("#functions a")[60]
		click find("th button", "Function")
		print inSight(one("#functions td"))
		reload
		print inSight(one("#functions .chosen td"))
	SCRIPT
	assert_equal "$output" '[640, 1024]
true
0
true
true'
	browse_known hostile <<-'SCRIPT'
		window 1024 640 light
		print (code.scrollLeft = 1e4, texts("#source .code").length > 0 && all("#source .code").every(cell => cell.getBoundingClientRect().right <= 1024))
	SCRIPT
	assert_equal "$output" true
}

@test "100,000 stacks make at most 8 MB, and narrow frames are gathered, can be opened and are searched" {
	browse "$WORK/large.html" <<-'SCRIPT'
		click one("#invert")
		print [one("#flame-window").scrollTop, all(".gathered").length > 0, pointed.textContent.includes("too narrow")]
		click widest(all(".gathered"))
		click widest(row(2))
		print row(2).length > 1
		key Escape /
		type _0777
		print all(".match").some(inSight)
	SCRIPT
	assert_equal "$output" '[0, true, true]
true
true'
	assert_between "$(stat -c %s "$WORK/large.html")" 100000 8000000
}

@test "a comparison is coloured by change, with noise in grey, and its figures are opreport's" {
	known_samples | make_session "$WORK/plain" previous
	{ known_samples && frames 'parse();' 'sink = 1' 300 && frames 'render();' 'sink = 2' 3; } |
		make_session "$WORK/plain" slower
	browse_page known plain opreport --diff '{' session:previous '}' '{' session:slower '}' <<-'SCRIPT'
		print ["parse", "render"].map(name => find(".frame", name).classList[1])
		print [texts("#functions a")[0], one("#functions td").className, one("#functions td").textContent]
	SCRIPT
	assert_equal "$output" '["grew", "unchanged"]
["parse", "cost grew", "+300,000,000+600.0%"]'
	browse "$PAGE" <<-'SCRIPT'
		print figures()
		click find("th button", "Inclusive")
		print figures()
	SCRIPT
	assert_figures
}
