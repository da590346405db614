# SPDX-License-Identifier: GPL-2.0
SUMMARY = "System-wide sampling profiler: kernel module"
require oprofile2.inc

inherit module

# Straight to kbuild, whose O= is the one that the module class sets.
EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S}"
MAKE_TARGETS = "modules"
