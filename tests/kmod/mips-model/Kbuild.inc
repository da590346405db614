# SPDX-License-Identifier: GPL-2.0
oprofile-y := $(patsubst kmod/sources/mips/access.o,tests/kmod/mips-model/model.o,$(oprofile-y))
