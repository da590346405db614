# SPDX-License-Identifier: GPL-2.0
$(foreach object,$(filter kmod/sample/%,$(oprofile-y)), \
	$(eval CFLAGS_$(object) += -include tests/kmod/old-leaf-macros/macros.h))
