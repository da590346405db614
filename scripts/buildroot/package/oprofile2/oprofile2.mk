# SPDX-License-Identifier: GPL-2.0
################################################################################
#
# oprofile2
#
################################################################################

OPROFILE2_SITE = $(BR2_EXTERNAL_OPROFILE2_PATH)/../..
OPROFILE2_SITE_METHOD = local
OPROFILE2_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude /build
OPROFILE2_LICENSE = GPL-2.0
OPROFILE2_LICENSE_FILES = COPYING
OPROFILE2_TARGETS = recorder-programs

ifeq ($(BR2_PACKAGE_OPROFILE2_TOOLS),y)
OPROFILE2_DEPENDENCIES += binutils elfutils host-pkgconf xz zlib
OPROFILE2_TARGETS += tools
endif

ifeq ($(BR2_PACKAGE_OPROFILE2_PYTHON),y)
OPROFILE2_DEPENDENCIES += python3
OPROFILE2_TARGETS += python
OPROFILE2_MAKE_OPTS = PYTHON_INCLUDE=$(STAGING_DIR)/usr/include/python$(PYTHON3_VERSION_MAJOR)
endif

# O is named because Buildroot's own would otherwise reach our Makefile. It strips for itself.
OPROFILE2_MAKE_CMD = $(TARGET_MAKE_ENV) $(MAKE) $(TARGET_CONFIGURE_OPTS) -C $(@D) O=build \
	INSTALL_STRIP=0 $(OPROFILE2_MAKE_OPTS)

define OPROFILE2_BUILD_CMDS
	$(OPROFILE2_MAKE_CMD) $(OPROFILE2_TARGETS)
endef

define OPROFILE2_INSTALL_TARGET_CMDS
	$(OPROFILE2_MAKE_CMD) DESTDIR=$(TARGET_DIR) PREFIX=/usr $(addprefix install-,$(OPROFILE2_TARGETS))
endef

$(eval $(kernel-module))
$(eval $(generic-package))
