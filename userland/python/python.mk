# SPDX-License-Identifier: GPL-2.0
# The optional package for Python. Documentation/python.md has the variables.

PYTHON ?= python3
ifdef PYTHON_INCLUDE
# A cross build has the target's headers, in a directory that is named for the version.
PYTHON_SITE ?= $(PREFIX)/lib/$(notdir $(abspath $(PYTHON_INCLUDE)))/site-packages
else
PYTHON_INCLUDE = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_SITE ?= $(shell $(PYTHON) $(SRC)/userland/python/site-directory.py \
	$(if $(filter file,$(origin PREFIX)),,'$(PREFIX)'))
endif
PYTHON_FILES := $(wildcard $(addprefix $(SRC)/userland/python/oprofile/,*.py *.pyi py.typed))

.PHONY: python install-python uninstall-python
python: $(O)/python/_count.so

# Always, since nothing here shows that PYTHON has changed. Debian keeps pyconfig.h one level up.
$(O)/python/_count.so: FORCE
	$(call say,CC,$@)
	@[ -f "$(PYTHON_INCLUDE)/Python.h" ] || { echo "There is no $(PYTHON_INCLUDE)/Python.h:" \
		"install Python's headers, or give PYTHON_INCLUDE." >&2; exit 1; }
	@mkdir -p $(@D)
	$(Q)$(CC) -isystem "$(PYTHON_INCLUDE)" -idirafter "$(PYTHON_INCLUDE)/.." -DNDEBUG $(CPPFLAGS) \
		-std=gnu11 -Wall -Wextra -fPIC -fvisibility=hidden $(CFLAGS) -shared $(LDFLAGS) \
		-o $@ $(SRC)/userland/python/count.c $(SRC)/userland/python/tallies.c

install-python: python
	$(call install_files,644,$(PYTHON_SITE)/oprofile,$(PYTHON_FILES) $(O)/python/_count.so)
	$(Q)$(call strip_if_asked,$(call installed,$(PYTHON_SITE)/oprofile,_count.so))

uninstall-python:
	$(Q)rm -f $(call installed,$(PYTHON_SITE)/oprofile,$(PYTHON_FILES) _count.so)
	$(Q)rm -rf $(call installed,$(PYTHON_SITE)/oprofile,__pycache__)
	$(Q)rmdir "$(DESTDIR)$(PYTHON_SITE)/oprofile" 2>/dev/null || :
