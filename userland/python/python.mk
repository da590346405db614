# SPDX-License-Identifier: GPL-2.0
# The optional package for Python. Documentation/python.md has the variables.

PYTHON ?= python3
GIVEN_PREFIX = $(if $(filter file,$(origin PREFIX)),,$(PREFIX))
BOARD_ROOT = $(or $(SYSROOT),$(SDKTARGETSYSROOT),$(if $(CROSS_COMPILE),$(STAGING_DIR)))
ifneq ($(BOARD_ROOT),)
PYTHON_INCLUDE ?= $(or $(lastword $(wildcard $(BOARD_ROOT)/usr/include/python3.*)),$(BOARD_ROOT)/usr/include/python3)
endif
ifdef PYTHON_INCLUDE
# A cross build has the target's headers, in a directory that is named for the version.
PYTHON_NAME = $(notdir $(abspath $(PYTHON_INCLUDE)))
# Debian's pyconfig.h only includes the architecture's, and its Python searches dist-packages.
ifneq ($(shell grep -s 'include <.*-linux-gnu/python3' "$(PYTHON_INCLUDE)/pyconfig.h"),)
PYTHON_SITE ?= $(PREFIX)/lib/$(if $(filter /usr /usr/,$(PREFIX)),python3,$(PYTHON_NAME))/dist-packages
else
# Others search only their own prefix, and so never /usr/local.
PYTHON_SITE ?= $(or $(GIVEN_PREFIX),/usr)/lib/$(PYTHON_NAME)/site-packages
endif
else
PYTHON_INCLUDE = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_SITE ?= $(shell $(PYTHON) $(SRC)/userland/python/site-directory.py \
	$(if $(GIVEN_PREFIX),'$(GIVEN_PREFIX)'))
endif
PYTHON_FILES := $(wildcard $(addprefix $(SRC)/userland/python/oprofile/,*.py *.pyi py.typed))
PYTHON_STARTUP := $(SRC)/userland/python/oprofile/startup/sitecustomize.py

.PHONY: python install-python uninstall-python
python: $(O)/python/_count.so

# Always, since nothing here shows that PYTHON has changed. Debian keeps pyconfig.h one level up.
$(O)/python/_count.so: FORCE
	$(call say,CC,$@)
	@[ -f "$(PYTHON_INCLUDE)/Python.h" ] || { echo "There is no $(PYTHON_INCLUDE)/Python.h:" \
		"install Python's headers, or give PYTHON_INCLUDE." >&2; exit 1; }
	@mkdir -p $(@D)
	$(Q)$(CC) -isystem "$(PYTHON_INCLUDE)" -idirafter "$(PYTHON_INCLUDE)/.." -DNDEBUG $(SYSROOT_CPPFLAGS) $(CPPFLAGS) \
		-std=gnu11 -Wall -Wextra -fPIC -fvisibility=hidden $(CFLAGS) -shared $(SYSROOT_LDFLAGS) $(LDFLAGS) \
		-pthread -o $@ $(sort $(wildcard $(SRC)/userland/python/*.c))

install-python: python
	$(call install_files,644,$(PYTHON_SITE)/oprofile,$(PYTHON_FILES) $(O)/python/_count.so)
	$(call install_files,644,$(PYTHON_SITE)/oprofile/startup,$(PYTHON_STARTUP))
	$(Q)$(call strip_installed,$(call installed,$(PYTHON_SITE)/oprofile,_count.so))

uninstall-python:
	$(Q)rm -f $(call installed,$(PYTHON_SITE)/oprofile,$(PYTHON_FILES) _count.so)
	$(Q)rm -rf $(call installed,$(PYTHON_SITE)/oprofile,__pycache__ startup)
	$(Q)rmdir "$(DESTDIR)$(PYTHON_SITE)/oprofile" 2>/dev/null || :
