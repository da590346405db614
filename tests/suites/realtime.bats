#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A SCHED_FIFO loop holds one of two CPUs, and no thread of ordinary priority ever runs there.

load ../lib/common
load ../lib/realtime

@test "with no PMU driver in the kernel, the profiler comes and goes, and sees the loop" {
	beside_realtime_loop arm64-bare pmu timer wall
}
