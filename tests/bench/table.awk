# SPDX-License-Identifier: GPL-2.0
# Prints the benchmark's table from its results. Exits 1 if a limit or a check is missed.

{ r[$1] = $2 }

function added(name, who, baseline) { return r[name "." who] - r[(baseline ? baseline : name) ".bare"] }
function cost(name, who, baseline) { return added(name, who, baseline) / r[name "." who ".samples"] }

function line(title, ours, perf, ratio, must, holds) {
	printf "%-52s %10s %10s %7s  %-9s %s\n", title, ours, perf, ratio, must, must == "" ? "" : holds ? "ok" : "MISSED"
	if (must != "" && !holds)
		missed = 1
}

function row(title, ours, perf, limit) {
	line(title, sprintf("%.0f", ours), sprintf("%.0f", perf), sprintf("%.3f", ours / perf),
	     limit ? sprintf("<= %.3g", limit) : "", ours / perf <= limit)
}

function agreement(name, title,    ratio, has_gap) {
	# First, since reading an entry makes it.
	has_gap = (name ".gap") in r
	ratio = r[name ".ours.samples"] / r[name ".perf.samples"]
	line("Samples, " title, r[name ".ours.samples"], r[name ".perf.samples"], sprintf("%.3f", ratio),
	     "1 +- 0.03", ratio > 0.97 && ratio < 1.03)
	line("  widest gap in perf's top ten, points", sprintf("%.2f", r[name ".gap"]), "", "", "<= 2",
	     has_gap && r[name ".gap"] <= 2)
}

function grows(title, small, large, limit) {
	line(title, small, large, sprintf("%.2f", large / small), sprintf("<= %.3g", limit), large / small <= limit)
}

function n_log_n(n) { return 10 * log(10 * n) / log(n) }

function print_costs() {
	if ("loop.perf" in r) {
		row("Instructions a sample, flat: tight loop", cost("loop", "ours"), cost("loop", "perf"), 0.55)
		row("  sqlite3", cost("orders", "ours"), cost("orders", "perf"), 0.55)
		row("  forking script", cost("forks", "ours"), cost("forks", "perf"), 0.55)
		row("  sqlite3, a run of only " r["brief.ours.samples"] " samples", cost("brief", "ours"), cost("brief", "perf"), 0.70)
	}
	if ("fp.perf" in r) {
		row("With frame pointers, 12 deep: --unwind=fp", cost("fp", "ours"), cost("fp", "perf"), 0.60)
		row("  --unwind=auto", cost("auto", "ours", "fp"), cost("fp", "perf"), 0.60)
	}
	if ("tables.perf" in r)
		row("With table unwinding, all in: sqlite3", cost("tables", "ours"),
		    (added("tables", "perf") + r["tables.unwinding"] - r["tables.reading"]) / r["tables.perf.samples"], 1 / 3)
	if ("slow.perf" in r) {
		ours = 100 * added("slow", "ours") / r["slow.bare"]
		perf = 100 * added("slow", "perf") / r["slow.bare"]
		line("Slow-down at a million cycles: tight loop", sprintf("%.3f%%", ours), sprintf("%.3f%%", perf),
		     sprintf("%.3f", ours / perf), "<= 0.15%", ours <= 0.15)
		ours = 100 * added("slow_real", "ours") / r["slow_real.bare"]
		line("  sqlite3", sprintf("%.3f%%", ours), "", "", "<= 0.15%", ours <= 0.15)
	}
	if ("stopped.wakes" in r)
		line("Stopped for 20 minutes: interrupts, wake-ups", r["stopped.interrupts"] ", " r["stopped.wakes"],
		     "", "", "none", r["stopped.interrupts"] + r["stopped.wakes"] == 0)
}

function slow_down(name, who, baseline) { return 100 * added(name, who, baseline) / r[baseline ".bare"] }

function slowed_by(title, workload, kind, limit,    ours, perf) {
	ours = slow_down(workload kind, "ours", workload)
	perf = slow_down(workload kind, "perf", workload)
	line(title, sprintf("%.2f%%", ours), sprintf("%.2f%%", perf), sprintf("%.3f", ours / perf),
	     limit ? "<= " limit : "", limit ~ /%/ ? ours <= limit + 0 : ours / perf <= limit)
}

function none_lost(title, name) {
	line(title, r[name ".ours.lost"] " of " r[name ".ours.samples"], "", "", "none",
	     r[name ".ours.samples"] > 0 && r[name ".ours.lost"] == 0)
}

function print_commands(board, program,    name) {
	name = board "." program
	if (!((name ".bare") in r))
		return
	printf "\n%-52s %10s %10s\n", "Slow-down of " program " on " board ", by default", "oprofile", "perf"
	slowed_by("operf COMMAND, and perf record COMMAND", name, ".command", 0.60)
	slowed_by("opcontrol, and perf record -a", name, ".system", 0.50)
	slowed_by("operf -g, and --call-graph dwarf without unwinding", name, ".graph", "5%")
	slowed_by("  the same, as a ratio", name, ".graph", 0.80)
	none_lost("  samples lost", name ".graph")
	line("  longest of all samples, instructions", r[name ".timed.ours.longest"], "", "", "<= 10000",
	     r[name ".timed.ours.longest"] <= 10000)
}

function print_large(board,    b, allowed) {
	b = board "."
	if (!((b "clang.ours") in r))
		return
	printf "\nLarge programs on %s, under operf -g\n", board
	none_lost("Samples lost: clang", b "clang")
	none_lost("  Redis", b "redis")
	none_lost("  Go", b "go")
	line("opunwind's own memory on clang, KB", r[b "clang.unwinder_kb"], "", "", "<= 10240",
	     r[b "clang.unwinder_kb"] > 0 && r[b "clang.unwinder_kb"] <= 10240)
	allowed = 5 * r[b "symbols.ms"] > 10000 ? 5 * r[b "symbols.ms"] : 10000
	line("opannotate -a, and opreport -l: " r[b "symbols.count"] " functions, ms", r[b "assembly.ms"],
	     r[b "symbols.ms"], "", "<= " allowed, r[b "assembly.ms"] <= allowed)
}

function print_board(board,    name) {
	print_commands(board, "sqlite")
	print_commands(board, "lua")
	name = board ".brief"
	if ((name ".bare") in r) {
		print ""
		slowed_by("opcontrol --callgraph=16, and -a --call-graph dwarf", board ".sqlite", ".recipe")
		slowed_by("operf python3, and perf record with no Python frames", board ".python", "")
		slowed_by("operf, " r[name ".ours.samples"] " samples with the dump, on " board, name, "", 0.70)
	}
	print_large(board)
}

# The share of ten seconds that --wall adds, in percent.
function wall_cost(idle) { return (r["wall" idle ".ours"] - r["crowd" idle ".ours"]) / 1e8 }

function print_time_and_waits(    figure) {
	# A sample of sqlite3 cost 1,146 instructions before it had a task's names.
	if ("orders.ours" in r) {
		figure = 100 * (cost("orders", "ours") / 1146 - 1)
		line("Task names add to a flat sample of sqlite3", sprintf("%.1f%%", figure), "", "", "<= 3%", figure <= 3)
	}
	if ("timed.ours" in r) {
		figure = cost("timed", "ours", "untimed") - cost("untimed", "ours")
		line("The timeline adds to a sample: instructions", sprintf("%.0f", figure), "", "", "<= 150", figure <= 150)
		figure = r["timed.bytes"] / r["timed.ours.samples"]
		line("  bytes", sprintf("%.1f", figure), "", "", "<= 6", figure <= 6)
	}
	if ("wall90.ours" in r) {
		line("--wall's share of a CPU: 100 threads, 10 active", sprintf("%.2f%%", wall_cost(90)), "", "", "< 1%", wall_cost(90) < 1)
		line("  1,000 threads", sprintf("%.2f%%", wall_cost(990)), "", sprintf("%.1f", wall_cost(990) / wall_cost(90)),
		     "<= 10 x", wall_cost(990) <= 10 * wall_cost(90))
	}
}

function darts(name) { return r[name ".many"] - r[name ".few"] }

function slowed(title, v, ours, theirs, limit,    figure) {
	figure = darts(v ours) / darts(v "bare")
	line(title, sprintf("%.2f", figure), sprintf("%.2f", darts(v theirs) / darts(v "bare")), "",
	     limit ? "<= " limit : "", figure <= limit)
}

# A sample of the loop, which runs once the driver knows an interpreter.
function loop_cost(v, with,    work) {
	work = added(v "beside" with, "ours", v "beside") - added(v "first" with, "ours", v "first")
	return work / (r[v "beside" with ".ours.samples"] - r[v "first" with ".ours.samples"])
}

function print_python(version, calls, lines,    v, figure) {
	v = version "."
	if (!((v "deep.ours") in r))
		return
	printf "\n%-52s %10s %10s\n", "Python " version, "oprofile", "peer"
	line("Instructions a sample, --python, 12 deep", sprintf("%.0f", cost(v "deep", "ours")), "", "", "<= 6000",
	     cost(v "deep", "ours") <= 6000)
	figure = 100 * (loop_cost(v, "_with") / loop_cost(v, "") - 1)
	line("  added to another program's sample", sprintf("%.1f%%", figure), "", "", "<= 2%", figure <= 2)
	slowed("Times the bare program: -m oprofile, and cProfile", v, "sampled", "cProfile")
	slowed("  --calls, and cProfile", v, "calls", "cProfile", calls)
	slowed("  -l, and line_profiler", v, "lines", "kernprof", lines)
}

function print_page() {
	if (!("page.bytes" in r))
		return
	print "\nThe HTML report of 100,000 stacks, in Chromium on this machine"
	line("Bytes", r["page.bytes"], "", "", "<= 8 MB", r["page.bytes"] <= 8e6)
	line("Time to open it, ms (aim: 2000)", r["page.open_ms"])
	line("Time to apply a range of half of it, ms (aim: 100)", r["page.range_ms"])
}

function print_sizes() {
	if ("size.perf" in r) {
		# perf -z also samples its own compressing, so its file is scaled to our number of samples.
		row("Session, 100,000 samples, bytes (perf with -z)", r["size.ours.bytes"],
		    r["size.perf.bytes"] * r["size.ours.samples"] / r["size.perf.samples"], 0.25)
		line("Peak resident memory on that run, KB", r["size.ours.daemon_kb"], r["size.perf.process.kb"],
		     sprintf("%.3f", r["size.ours.daemon_kb"] / r["size.perf.process.kb"]), "<= 2048", r["size.ours.daemon_kb"] <= 2048)
		row("Report on a million samples, 1000s of instructions", r["report.ours"] / 1000, r["report.perf"] / 1000, 0.2)
	}
	line("Stripped recorder, libc aside, KB", r["recorder.kb"], r["perf.kb"],
	     sprintf("%.3f", r["recorder.kb"] / r["perf.kb"]), "<= 384", r["recorder.kb"] <= 384)
}

function print_growth() {
	printf "\n%-52s %10s %10s %7s\n", "Growth", "at 1 x", "at 10 x", "ratio"
	if ("million.ours" in r) {
		grows("Samples: session, bytes", r["size.ours.bytes"], r["million.ours.bytes"], 2)
		grows("  daemon, KB", r["size.ours.daemon_kb"], r["million.ours.daemon_kb"], 1.5)
	}
	if ("stacks.daemon" in r) {
		grows("Distinct stacks: daemon, instructions", r["stacks.daemon"], r["stacks10.daemon"], n_log_n(10000))
		grows("  report", r["stacks.report"], r["stacks10.report"], n_log_n(10000))
		grows("Images: daemon, instructions", r["images.daemon"], r["images10.daemon"], n_log_n(1000))
		grows("  report", r["images.report"], r["images10.report"], n_log_n(1000))
	}
}

function print_handler(    count, names, i) {
	print "\nLongest sample that the handler timed (it times one in 64), in instructions:"
	count = split("loop orders forks million fp tables", names)
	for (i = 1; i <= count; i++)
		if ((names[i] ".ours") in r)
			printf "  %s %d", names[i], r[names[i] ".ours.longest"]
	print ""
	if ("threads.ours" in r)
		printf "Samples of four threads that locked their shared address space: %d of %d\n",
		       r["threads.ours.locked"], r["threads.ours.samples"]
}

END {
	printf "%-52s %10s %10s %7s  %s\n", "Emulated arm64 board", "oprofile", "perf", "ratio", "must"
	print_costs()
	print_time_and_waits()
	print_sizes()
	if ("loop.perf" in r) {
		print ""
		agreement("loop", "tight loop")
		agreement("orders", "sqlite3")
		agreement("forks", "forking script")
	}
	print_board("arm64")
	print_board("armv7")
	print_python("3.11", 2.4, 2.9)
	print_python("3.13", 1.9, 1.3)
	print_page()
	print_growth()
	print_handler()
	exit missed
}
