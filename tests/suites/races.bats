#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

load ../lib/common
load ../lib/races

@test "the driver survives random use from three processes, under lockdep" {
	race arm64-nmi 20
}
