# SPDX-License-Identifier: GPL-2.0
LICENSE = "GPL-2.0-only"
LIC_FILES_CHKSUM = "file://COPYING;md5=b234ee4d69f5fce4486a80fdaf4a4263"

FILESEXTRAPATHS:prepend := "${OPROFILE2_DIST_DIR}:"
SRC_URI = "file://oprofile-${PV}.tar.gz"

# Sources unpack under UNPACKDIR from styhead on. Earlier releases do not define it.
S = "${@d.getVar('UNPACKDIR') or d.getVar('WORKDIR')}/oprofile-${PV}"
