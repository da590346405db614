#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# As suites/realtime.bats, on kernels that have perf.

load ../lib/common
load ../lib/realtime

@test "arm64, borrowing the PMU and through perf" { beside_realtime_loop arm64 pmu perf timer; }
@test "armv7, borrowing the PMU and through perf" { beside_realtime_loop armv7 pmu perf timer; }
