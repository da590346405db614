# SPDX-License-Identifier: GPL-2.0
include $(BR2_EXTERNAL_OPROFILE2_PATH)/package/oprofile2/oprofile2.mk
