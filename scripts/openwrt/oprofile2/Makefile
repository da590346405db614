# SPDX-License-Identifier: GPL-2.0
# An OpenWrt package, for a feed that is the folder above this one. See Documentation/building.md.

include $(TOPDIR)/rules.mk
include $(INCLUDE_DIR)/kernel.mk

PKG_NAME:=oprofile2
PKG_VERSION:=2.0.0
PKG_RELEASE:=1
PKG_LICENSE:=GPL-2.0-only
PKG_LICENSE_FILES:=COPYING
PKG_BUILD_PARALLEL:=1
PKG_CONFIG_DEPENDS:=CONFIG_PACKAGE_oprofile2-unwinder

# The feed is reached through links, so the source is found from this file's real place.
OPROFILE2_SOURCE:=$(realpath $(dir $(realpath $(CURDIR)/Makefile))../../..)

include $(INCLUDE_DIR)/package.mk

define KernelPackage/oprofile2
  SUBMENU:=Other modules
  TITLE:=OProfile's sampling driver
  FILES:=$(PKG_BUILD_DIR)/oprofile.ko
endef

define Package/oprofile2
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=System-wide sampling profiler
  DEPENDS:=+kmod-oprofile2
endef

define Package/oprofile2/description
  Records where the kernel and programs spend their time, with no need of perf.
  Reports are made on another machine.
endef

define Package/oprofile2-unwinder
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=Call graphs of programs, for OProfile
  DEPENDS:=+oprofile2 +libdw +libelf +zlib
endef

define Build/Prepare
	$(CP) $(addprefix $(OPROFILE2_SOURCE)/,COPYING Makefile Kbuild kmod oprofilefs userland scripts) \
		$(PKG_BUILD_DIR)/
endef

define Build/Compile
	+$(KERNEL_MAKE) $(PKG_JOBS) M="$(PKG_BUILD_DIR)" modules
	+$(MAKE) $(PKG_JOBS) -C $(PKG_BUILD_DIR) O=build CC="$(TARGET_CC)" AR="$(TARGET_AR)" \
		CPPFLAGS="$(TARGET_CPPFLAGS)" CFLAGS="$(TARGET_CFLAGS)" LDFLAGS="$(TARGET_LDFLAGS)" \
		TOOL_CPPFLAGS= TOOL_LDLIBS="-ldw -lelf -lz" \
		recorder-programs $(if $(CONFIG_PACKAGE_oprofile2-unwinder),unwinder)
endef

define Package/oprofile2/install
	$(INSTALL_DIR) $(1)/usr/bin
	$(INSTALL_BIN) $(addprefix $(PKG_BUILD_DIR)/build/bin/,oprofiled opcontrol operf) $(1)/usr/bin/
	$(LN) oprofiled $(1)/usr/bin/ophelp
	$(LN) oprofiled $(1)/usr/bin/ocount
endef

define Package/oprofile2-unwinder/install
	$(INSTALL_DIR) $(1)/usr/bin
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/build/bin/opunwind $(1)/usr/bin/
endef

$(eval $(call KernelPackage,oprofile2))
$(eval $(call BuildPackage,oprofile2))
$(eval $(call BuildPackage,oprofile2-unwinder))
