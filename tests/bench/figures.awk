# SPDX-License-Identifier: GPL-2.0
# For a part to work its figures out of its results. A run's name is as in guest/measuring.sh.

{ results[$1] = $2 }

function figure(name, value) { printf "%s.%s %.6g\n", part, name, value }

function r(name) {
	if (name in results)
		return results[name]
	print part " has no result called " name >"/dev/stderr"
	exit 2
}

# What a run under a profiler adds to the bare one: in instructions, for each sample, and in percent.
function added(run, bare) { return r(run) - r(bare) }
function cost(run, bare) { return added(run, bare) / r(run ".samples") }
function slow_down(run, bare) { return 100 * added(run, bare) / r(bare) }
# Samples for each second of the program's own work.
function rate(run, bare) { return 1e9 * r(run ".samples") / r(bare) }

function beside_perf(name, ours, perf) {
	figure(name, ours)
	figure(name ".perf", perf)
	figure(name ".ratio", ours / perf)
}
