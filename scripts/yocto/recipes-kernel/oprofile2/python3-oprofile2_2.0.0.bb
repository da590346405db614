# SPDX-License-Identifier: GPL-2.0
SUMMARY = "System-wide sampling profiler: Python package"
require oprofile2.inc

inherit python3-dir

DEPENDS = "python3"
B = "${WORKDIR}/build"
EXTRA_OEMAKE = "-C ${S} O=${B} V=1 PYTHON_INCLUDE=${STAGING_INCDIR}/${PYTHON_DIR} \
    PYTHON_SITE=${PYTHON_SITEPACKAGES_DIR}"

do_configure[noexec] = "1"

do_compile() {
	oe_runmake python
}

do_install() {
	oe_runmake DESTDIR=${D} INSTALL_STRIP=0 install-python
}

FILES:${PN} = "${PYTHON_SITEPACKAGES_DIR}"
RDEPENDS:${PN} = "oprofile2 python3-core python3-io python3-json python3-pickle python3-profile"
