# SPDX-License-Identifier: GPL-2.0
# A program is the C files of userland/NAME, with one archive of what it needs
# from userland/lib. The recorder's archive holds the parts on libc alone.

RECORDER_PROGRAMS := oprofiled ophelp ocount
RECORDER_LIBS := base driver events session timeline python

c_files = $(sort $(shell find $(addprefix $(SRC)/userland/,$(1)) -name '*.c' 2>/dev/null))
objects = $(patsubst $(SRC)/userland/%.c,$(O)/obj/%.o,$(call c_files,$(1)))

# oppush alone needs libcurl, and is built where the compiler finds that.
OPPUSH ?= $(if $(filter 1,$(STATIC)),0,$(if $(filter /%,$(shell $(CC) -print-file-name=libcurl.so 2>/dev/null)),1,0))
$(O)/bin/oppush: private override LDLIBS += -lcurl
TOOL_PROGRAMS := $(filter-out $(RECORDER_PROGRAMS) $(if $(filter 1,$(OPPUSH)),,oppush), \
	$(patsubst $(SRC)/userland/%/main.c,%,$(wildcard $(SRC)/userland/*/main.c)))
PROGRAMS := $(RECORDER_PROGRAMS) $(TOOL_PROGRAMS)
RECORDER_OBJECTS := $(call objects,$(addprefix lib/,$(RECORDER_LIBS)))
TOOL_OBJECTS := $(filter-out $(RECORDER_OBJECTS),$(call objects,lib))

OP_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DOP_VERSION=\"$(VERSION)\" \
	-I$(SRC) -I$(SRC)/userland/lib $(SYSROOT_CPPFLAGS)
OP_CFLAGS := -std=gnu11 -Wall -Wextra -ffunction-sections -fdata-sections
OP_LDFLAGS = $(SYSROOT_LDFLAGS) -Wl,--gc-sections -Wl,--as-needed $(if $(filter 1,$(STATIC)),-static)
TOOL_PACKAGES := libdw libelf zlib liblzma
ask_pkg_config = $(shell $(PKG_CONFIG_ENV) $(PKG_CONFIG) $(1) $(TOOL_PACKAGES) 2>/dev/null)
TOOL_CPPFLAGS = $(call ask_pkg_config,--cflags)
TOOL_LDLIBS = $(or $(call ask_pkg_config,--libs $(if $(filter 1,$(STATIC)),--static)),-ldw -lelf -lz -llzma) \
	-liberty -lm -ldl
UNWINDER_LDLIBS = $(filter-out -liberty,$(TOOL_LDLIBS))

# RELRO pads a file to the largest page size, which would double the recorder on arm64.
# A distribution's LDFLAGS come later, and put it back.
$(O)/bin/oprofiled $(O)/static/oprofiled: private OP_LDFLAGS += -Wl,-z,norelro
# See lib/base/gradual_free.c.
$(O)/bin/oprofiled $(O)/bin/opunwind: private OP_LDFLAGS += -Wl,--wrap=free

# Unless CFLAGS says otherwise, what does not run for each sample or stack is built for size.
RECORDER_HOT := %/tally.o %/seen.o %/merge.o %/stream.o %/stacks.o %/order.o %/packed.o %/decode.o %/writer.o \
	%/python_stack.o %/codes.o %/python/code.o %/crc32.o
$(filter-out $(RECORDER_HOT),$(RECORDER_OBJECTS) $(call objects,$(RECORDER_PROGRAMS))): \
	private OPTIMISE := -Os
$(RECORDER_OBJECTS) $(call objects,$(RECORDER_PROGRAMS)): \
	private OP_CFLAGS += -fno-asynchronous-unwind-tables -fno-unwind-tables

# opcheck tries the board, and not how well its own stacks can be guessed.
$(O)/obj/opcheck/workload.o: private OP_CFLAGS += -fno-omit-frame-pointer -fasynchronous-unwind-tables

.PHONY: recorder-programs unwinder opcheck FORCE
recorder-programs: $(addprefix $(O)/bin/,$(RECORDER_PROGRAMS))
unwinder: $(O)/bin/opunwind
opcheck: $(O)/bin/opcheck
tools: $(addprefix $(O)/bin/,$(TOOL_PROGRAMS))

# Another compiler or other flags rebuild everything.
BUILD_SETTINGS = '$(subst ','\'',$(VERSION) $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(STATIC) $(SYSROOT))'
$(O)/obj/settings: FORCE
	@mkdir -p $(@D) $(O)/bin $(O)/static
	@echo $(BUILD_SETTINGS) | cmp -s - $@ || echo $(BUILD_SETTINGS) >$@

$(TOOL_OBJECTS) $(if $(TOOL_PROGRAMS),$(call objects,$(TOOL_PROGRAMS))): \
	OP_CPPFLAGS += $(TOOL_CPPFLAGS)

$(O)/obj/%.o: $(SRC)/userland/%.c $(O)/obj/settings
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(OP_CPPFLAGS) $(CPPFLAGS) $(OP_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The HTML report's own files, as lists of bytes for C to include.
PAGE_FILES := $(wildcard $(SRC)/userland/lib/page/files/*)
$(O)/obj/lib/page/frame.o: $(PAGE_FILES:$(SRC)/userland/%=$(O)/obj/%.bytes)
$(O)/obj/lib/page/frame.o: OP_CPPFLAGS += -I$(O)/obj
$(O)/obj/%.bytes: $(SRC)/userland/%
	@mkdir -p $(@D)
	$(Q)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(O)/obj/librecorder.a: $(RECORDER_OBJECTS)
$(O)/obj/libtools.a: $(TOOL_OBJECTS) $(RECORDER_OBJECTS)
# Without the demangler, the unwinder needs no libiberty.
$(O)/obj/libunwinder.a: $(filter-out %/demangle.o %/folding.o %/unpack.o,$(call objects,lib/tar lib/symbols lib/arch lib/unwind)) \
	$(RECORDER_OBJECTS)
$(O)/obj/%.a:
	$(Q)rm -f $@ && $(AR) qcs $@ $^

# The bundle's programs are the same objects, linked again.
$(O)/static/%: private override STATIC := 1

# program_rule NAME, ARCHIVE, LIBRARIES, OTHER_DIRECTORIES
define program_rule
$(O)/bin/$(1) $(O)/static/$(1): $(call objects,$(1) $(4)) $(O)/obj/$(2)
	$$(call say,LINK,$$@)
	$$(Q)$$(CC) $$(CFLAGS) $$(OP_LDFLAGS) $$(LDFLAGS) -o $$@ $$^ $(3) $$(LDLIBS)
endef
$(eval $(call program_rule,oprofiled,librecorder.a,,ophelp ocount))
$(eval $(call program_rule,opunwind,libunwinder.a,$$(UNWINDER_LDLIBS)))
$(eval $(call program_rule,opcheck,librecorder.a))
$(foreach p,$(filter-out opunwind opcheck,$(TOOL_PROGRAMS)),$(eval $(call program_rule,$(p),libtools.a,$$(TOOL_LDLIBS))))

$(O)/bin/ophelp $(O)/bin/ocount: $(O)/bin/oprofiled
	$(Q)ln -sf oprofiled $@

-include $(patsubst %.o,%.d,$(call objects,lib $(PROGRAMS)))
