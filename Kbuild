# SPDX-License-Identifier: GPL-2.0

# Within a kernel tree, $(src) was relative to $(srctree) until 6.10.
op-top := $(if $(wildcard $(src)/kmod/main.c),$(src),$(srctree)/$(src))

obj-$(if $(KBUILD_EXTMOD),m,$(CONFIG_OPROFILE2)) += oprofile.o

op-arch := $(if $(filter arm64 arm x86,$(SRCARCH)),$(SRCARCH),other)
op-arm := pmu_arm.o pmu_arm_identify.o pmu_arm_line.o $(if $(CONFIG_ARM_PMU),pmu_arm_borrow.o)
op-pmu-$(CONFIG_ARM64) := $(op-arm)
op-pmu-$(CONFIG_CPU_V7) := $(op-arm)
op-pmu-$(CONFIG_X86_64) := $(patsubst %.c,%.o,$(notdir $(wildcard $(op-top)/kmod/pmu_x86*.c)))

op-y := main.o session.o select.o selftest.o diagnosis.o cpus.o pace.o plain.o sample.o locate.o \
	stack_user.o stack_copy.o stack_$(op-arch).o ring.o outbox.o reader.o dump.o \
	naming.o images.o elf_identity.o kernel_names.o veneers.o source_timer.o $(op-pmu-y)
op-$(CONFIG_MODULES) += modules.o
op-$(CONFIG_PERF_EVENTS) += source_perf.o

oprofile-y := $(addprefix kmod/,$(op-y)) $(addprefix oprofilefs/,super.o settings.o status.o control.o)

# The function tracer has no business in an overflow handler.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
ccflags-y := -std=gnu11 $(if $(op-pmu-y),-DOP_HAVE_PMU)

# What does not run for each sample is built for size.
op-hot := pace.o plain.o sample.o locate.o stack_%.o kernel_names.o pmu_arm.o pmu_x86.o
$(foreach object,$(filter-out $(addprefix kmod/,$(op-hot)),$(oprofile-y)), \
	$(eval CFLAGS_$(object) := -Os))

ifneq ($(OPROFILE_TEST),)
include $(op-top)/tests/kmod/$(OPROFILE_TEST)/Kbuild.inc
endif
