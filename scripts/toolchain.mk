# SPDX-License-Identifier: GPL-2.0
# Which tools, libraries and kernel to build with. An SDK's environment is taken as it comes.

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
STRIP ?= $(if $(CROSS_COMPILE),$(CROSS_COMPILE)strip,$(shell $(CC) -print-prog-name=strip))
PKG_CONFIG ?= pkg-config

# Buildroot's SDK names its kernel, and Yocto's may hold one. A board never runs the host's.
SDK_KERNEL = $(or $(KERNELDIR),$(if $(SDKTARGETSYSROOT),$(wildcard $(SDKTARGETSYSROOT)/usr/src/kernel)))
KDIR ?= $(or $(SDK_KERNEL),$(if $(CROSS_COMPILE),,/lib/modules/$(shell uname -r)/build))
KERNEL_ARCH = $(or $(ARCH),$(shell sed -n 's|^. Linux/\([^ ]*\) .*|\1|p' $(KDIR)/.config 2>/dev/null))

ifneq ($(SYSROOT),)
override SYSROOT := $(abspath $(or $(wildcard $(SYSROOT)),$(error SYSROOT=$(SYSROOT) does not exist)))
MULTIARCH := $(shell $(CC) -print-multiarch 2>/dev/null)
in_sysroot = $(wildcard $(addprefix $(SYSROOT)/,$(1)))
SYSROOT_LIBDIRS := $(call in_sysroot,$(if $(MULTIARCH),usr/lib/$(MULTIARCH) lib/$(MULTIARCH)) \
	usr/lib64 lib64 usr/lib lib)
as_path = $(subst $() ,:,$(strip $(1)))

# Debian's cross compilers would search their own C library first, which may be newer than the board's.
SYSROOT_CPPFLAGS := --sysroot=$(SYSROOT) \
	$(addprefix -isystem ,$(call in_sysroot,$(if $(MULTIARCH),usr/include/$(MULTIARCH)) usr/include))
SYSROOT_LDFLAGS := --sysroot=$(SYSROOT) -L$(O)/obj/links $(SYSROOT_LIBDIRS:%=-B%/) \
	-Wl,-rpath-link,$(call as_path,$(SYSROOT_LIBDIRS))
PKG_CONFIG_ENV := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) PKG_CONFIG_PATH= \
	PKG_CONFIG_LIBDIR=$(call as_path,$(SYSROOT_LIBDIRS:%=%/pkgconfig) $(SYSROOT)/usr/share/pkgconfig)

# In a copy of a root filesystem, absolute links lead to the host's files. These stand in for them.
mend_sysroot_links = rm -rf $(O)/obj/links && mkdir $(O)/obj/links && \
	find $(SYSROOT_LIBDIRS) /dev/null -maxdepth 1 -name 'lib*.so' -lname '/*' | while read -r link; do \
		ln -sf "$(SYSROOT)$$(readlink "$$link")" "$(O)/obj/links/$${link\#\#*/}"; done
endif
