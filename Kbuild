# SPDX-License-Identifier: GPL-2.0

# Within a kernel tree, $(src) was relative to $(srctree) until 6.10.
op-top := $(if $(wildcard $(src)/kmod/main.c),$(src),$(srctree)/$(src))

# Where the classic driver is built in, a module cannot have its name.
op-name := oprofile$(if $(filter y,$(CONFIG_OPROFILE)),2)
obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_OPROFILE2)) += $(op-name).o

op-known := arm64 arm x86 $(if $(CONFIG_64BIT),$(if $(CONFIG_MMU),riscv),mips)
op-arch := $(or $(filter $(op-known),$(SRCARCH)),generic)
op-arm := $(addprefix arm/,pmu.o identify.o permission.o line.o $(if $(CONFIG_ARM_PMU),borrow.o))
op-pmu-$(CONFIG_ARM64) := $(op-arm)
op-pmu-$(CONFIG_CPU_V7) := $(op-arm)
op-pmu-$(CONFIG_X86_64) := $(addprefix x86/,pmu.o access.o vendors.o)
op-pmu-$(if $(filter mips,$(op-arch)),y) := mips/pmu.o mips/access.o
op-pmu-$(if $(filter riscv,$(op-arch)),$(CONFIG_RISCV_SBI)) := riscv/pmu.o riscv/firmware.o

# In layers: a folder may use only those before it.
op-y := $(addprefix state/,config.o events.o sampler.o stats.o)
op-y += $(addprefix buffer/,ring_memory.o metadata.o wakeup.o dump.o diagnosis.o)
op-y += arch/limits.o arch/blocked_call.o arch/$(op-arch)/kernel_stack.o
op-$(CONFIG_ARM) += $(addprefix arch/arm/,prologue.o user_abi.o user_pages.o)
op-$(CONFIG_ARM64) += arch/arm/user_abi.o arch/arm64/user_abi.o
op-$(CONFIG_X86_64) += arch/x86/user_abi.o
op-y += $(filter arch/$(op-arch)/%,arch/mips/frame.o arch/mips/user_abi.o arch/riscv/user_abi.o)
op-$(or $(CONFIG_ARM64),$(CONFIG_ARM_MODULE_PLTS)) += arch/$(op-arch)/veneers.o
op-y += $(addprefix images/,cookie.o requests.o user_images.o elf_identity.o file_identity.o \
	python_files.o kallsyms.o generated_text.o kernel_symbols.o)
op-$(CONFIG_MODULES) += images/module_list.o
op-y += $(addprefix sample/,overflow.o period.o record.o user_address.o user_stack.o stack_copy.o \
	user_memory.o fp_allowlist.o scratch.o task.o family.o interpreters.o python_memory.o python_objects.o \
	python_threads.o python_code.o python_stack.o python_tasks.o)
op-y += $(addprefix wall/,worker.o loop_list.o ticks.o look.o descriptors.o futexes.o objects.o \
	threads.o holders.o event_loops.o rounds.o sampler.o)
op-y += $(addprefix sources/,pmu_info.o speed.o timer.o $(op-pmu-y))
op-$(CONFIG_PERF_EVENTS) += sources/perf.o sources/software.o
op-y += $(addprefix control/,turns.o hotplug.o selftest.o select.o counting.o charge.o marks.o reader.o \
	session.o)
op-y += main.o

oprofile-y := $(addprefix kmod/,$(op-y)) $(addprefix oprofilefs/,super.o settings.o status.o control.o \
	counts.o)

# The function tracer has no business in an overflow handler.
KBUILD_CFLAGS := $(filter-out $(CC_FLAGS_FTRACE),$(KBUILD_CFLAGS))
ccflags-y := -std=gnu11 $(if $(op-pmu-y),-DOP_HAVE_PMU) $(if $(CONFIG_X86),-DOP_HAVE_EXTRA_BITS)
ccflags-y += $(addprefix -I$(op-top),/ /kmod /kmod/arch/$(op-arch) /kmod/compat/missing) -I$(obj)

# What does not run for each sample is built for size.
op-hot := sample/% wall/rounds.o arch/$(op-arch)/% images/kernel_symbols.o sources/%/pmu.o
$(addprefix $(obj)/,$(filter-out $(addprefix kmod/,$(op-hot)),$(oprofile-y))): private ccflags-y += -Os

# The kernel forbids tail calls for the sake of its backtraces. These would need no frame with them.
$(addprefix $(obj)/kmod/,sample/overflow.o sources/arm/borrow.o): private ccflags-y += -foptimize-sibling-calls

ifneq ($(OPROFILE_TEST),)
include $(op-top)/tests/kmod/$(OPROFILE_TEST)/Kbuild.inc
endif
oprofile2-y := $(oprofile-y)

# Asks the kernel's headers what they have, and again only if they or the flags change.
# Under TRIM_UNUSED_KSYMS, 4.19 accepts such a command only if its name begins with "build".
quiet_cmd_build_probed = PROBE   $@
      cmd_build_probed = $(CONFIG_SHELL) $< $(CC) $(c_flags) \
	$(if $(CONFIG_CC_IS_CLANG),-ferror-limit=0 -fno-spell-checking) >$@
targets += probed.h
$(obj)/probed.h: $(addprefix $(op-top)/kmod/compat/,probe.sh probes.def) FORCE
	$(call if_changed_dep,build_probed)
$(addprefix $(obj)/,$(oprofile-y)): $(obj)/probed.h
