# SPDX-License-Identifier: GPL-2.0
# Before 6.13, kbuild builds an external module only where its sources are, so
# it is given a tree of links under $(O). KBUILD_FLAGS go to kbuild as they are.

KBUILD = $(MAKE) -C $(KDIR) M=$(abspath $(O))/module \
	$(if $(KERNEL_ARCH),ARCH=$(KERNEL_ARCH)) $(if $(CROSS_COMPILE),CROSS_COMPILE=$(CROSS_COMPILE)) \
	CONFIG_DEBUG_INFO_BTF_MODULES= $(KBUILD_FLAGS)
# As in Kbuild. The file is oprofile.ko either way.
MODULE_NAME = oprofile$(if $(shell grep -sx CONFIG_OPROFILE=y $(KDIR)/include/config/auto.conf),2)

.PHONY: module
module:
	$(Q)mkdir -p $(O)/module
	$(Q)find $(O)/module -type l -delete
	$(Q)cp -rs $(abspath $(addprefix $(SRC)/,Kbuild kmod oprofilefs)) $(O)/module/
ifneq ($(findstring OPROFILE_TEST=,$(KBUILD_FLAGS)),)
	$(Q)mkdir -p $(O)/module/tests
	$(Q)cp -rs $(abspath $(SRC)/tests/kmod) $(O)/module/tests/
endif
	+$(Q)$(KBUILD) modules
	$(Q)cp $(O)/module/$(MODULE_NAME).ko $(O)/oprofile.ko
