# SPDX-License-Identifier: GPL-2.0
# Everything that the goals need is checked before the first of them is built.

CHECK_NEEDS := $(SRC)/scripts/check-needs
goals_among = $(filter $(1),$(patsubst install-%,%,$(or $(MAKECMDGOALS),all)))
NEEDS := $(if $(call goals_among,all install recorder module bundle),has-kernel) \
	$(addprefix $(O)/obj/has-,$(if $(filter-out module,$(call goals_among,%)),libc) \
		$(call goals_among,unwinder bundle) $(if $(call goals_among,all install tools),tools))
module $(O)/python/_count.so $(call objects,lib $(PROGRAMS)): | $(NEEDS)

# With KBUILD_FLAGS, the module may have any compiler.
.PHONY: has-kernel
has-kernel:
	@$(CHECK_NEEDS) kernel '$(or $(wildcard $(KDIR)),$(KDIR))' '$(KERNEL_ARCH)' '$(if $(KBUILD_FLAGS),,$(CROSS_COMPILE)gcc)'

# check_libraries TARGET, HEADERS, LIBRARIES
check_libraries = $(CHECK_NEEDS) libraries $(1) '$(2)' '$(3) $(LDLIBS)' $(CC) $(SYSROOT_CPPFLAGS) \
	$(if $(2),$(TOOL_CPPFLAGS)) $(CPPFLAGS) $(CFLAGS) $(OP_LDFLAGS) $(LDFLAGS)
UNWINDER_HEADERS := elfutils/libdw.h gelf.h
TOOL_HEADERS := $(UNWINDER_HEADERS) lzma.h zlib.h

$(O)/obj/has-libc: $(O)/obj/settings
	@$(or $(mend_sysroot_links),:)
	@$(call check_libraries,recorder) && touch $@

$(O)/obj/has-unwinder: $(O)/obj/has-libc
	@$(call check_libraries,unwinder,$(UNWINDER_HEADERS),$(UNWINDER_LDLIBS)) && touch $@

$(O)/obj/has-tools: $(O)/obj/has-libc
	@$(call check_libraries,tools,$(TOOL_HEADERS),$(TOOL_LDLIBS)) && touch $@

# It leaves no file, as its answer goes by what the bundle is to hold.
$(O)/obj/has-bundle: private override STATIC := 1
$(O)/obj/has-bundle: $(O)/obj/has-libc
	@$(if $(filter 1,$(TOOLS)),$(call check_libraries,bundle,$(TOOL_HEADERS),$(TOOL_LDLIBS)), \
		$(if $(filter 0,$(UNWINDER)),$(call check_libraries,bundle), \
		$(call check_libraries,bundle,$(UNWINDER_HEADERS),$(UNWINDER_LDLIBS))))
