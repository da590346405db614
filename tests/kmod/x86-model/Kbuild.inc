# SPDX-License-Identifier: GPL-2.0
# The model is a module of its own, so that its registers outlast the driver.
oprofile-y := $(filter-out kmod/sources/x86/access.o,$(oprofile-y))
obj-m += tests/kmod/x86-model/x86_model.o
$(obj)/tests/kmod/x86-model/x86_model.o: $(obj)/probed.h
