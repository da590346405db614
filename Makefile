# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets; Documentation/building.md has the variables.

VERSION := 2.0.0
SRC := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
CFLAGS ?= $(OPTIMISE) -g
OPTIMISE := -O2

# O=, CC= and CFLAGS= mean other things to kbuild, so they are not passed down.
MAKEOVERRIDES :=
MAKEFLAGS += --no-builtin-rules --no-print-directory
Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf "  %-7s %s\n" $(1) $(2)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all recorder tools help clean
all: recorder tools

include $(SRC)/scripts/toolchain.mk
include $(SRC)/kmod/module.mk
include $(SRC)/userland/userland.mk
include $(SRC)/userland/python/python.mk
include $(addprefix $(SRC)/scripts/,scripts.mk install.mk bundle.mk needs.mk)
include $(wildcard $(SRC)/tests/*.mk)

recorder: module recorder-programs

clean:
	rm -rf $(addprefix $(O)/,bin static obj module oprofile.ko bundle oprofile-bundle.tar.gz)

help:
	@echo 'make [recorder|tools]   build what a board needs, the report tools, or both'
	@echo 'make bundle             one archive to unpack on a board [TOOLS=1 UNWINDER=0]'
	@echo 'make install | install-recorder | install-unwinder | install-opcheck | install-tools'
	@echo 'make install-python | uninstall'
	@echo '    [CROSS_COMPILE= SYSROOT= KDIR= O= STATIC=1 DESTDIR= PREFIX=]'
	@echo 'make demo               profile a real program on an emulated board'
	@echo 'make test | test-all | bench | lint | dist | clean'
