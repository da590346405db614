# SPDX-License-Identifier: GPL-2.0
SUMMARY = "System-wide sampling profiler"
require oprofile2.inc

inherit pkgconfig

DEPENDS = "binutils elfutils xz zlib"
B = "${WORKDIR}/build"
EXTRA_OEMAKE = "-C ${S} O=${B} V=1 PREFIX=${prefix} BINDIR=${bindir} MANDIR=${mandir}"

do_configure[noexec] = "1"

do_compile() {
	oe_runmake recorder-programs tools
}

do_install() {
	oe_runmake DESTDIR=${D} INSTALL_STRIP=0 install-recorder-programs install-tools
}

# A small image takes the recorder alone, which needs nothing but libc.
PACKAGES =+ "${PN}-recorder"
FILES:${PN}-recorder = "${bindir}/oprofiled ${bindir}/ophelp ${bindir}/ocount ${bindir}/opcontrol ${bindir}/operf"
RRECOMMENDS:${PN}-recorder = "oprofile2-module"
RCONFLICTS:${PN}-recorder = "oprofile"
RDEPENDS:${PN} += "${PN}-recorder"
