# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets; Documentation/building.md has the variables.

VERSION := 2.0.0
SRC := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
KDIR ?= /lib/modules/$(shell uname -r)/build
PKG_CONFIG ?= pkg-config
CFLAGS ?= $(OPTIMISE) -g
OPTIMISE := -O2
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif

# O=, CC= and CFLAGS= mean other things to kbuild, so they are not passed down.
MAKEOVERRIDES :=
MAKEFLAGS += --no-builtin-rules --no-print-directory
Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,@printf "  %-7s %s\n" $(1) $(2)))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all recorder tools help clean
all: recorder tools

include $(SRC)/kmod/module.mk
include $(SRC)/userland/userland.mk
include $(SRC)/userland/python/python.mk
include $(wildcard $(SRC)/scripts/*.mk $(SRC)/tests/*.mk)

recorder: module recorder-programs

clean:
	rm -rf $(addprefix $(O)/,bin obj module oprofile.ko)

help:
	@echo 'make [recorder|tools]   build what a board needs, the report tools, or both'
	@echo 'make install | install-recorder | install-unwinder | install-tools | install-python | uninstall'
	@echo '    [ARCH= CROSS_COMPILE= KDIR= O= STATIC=1 DESTDIR= PREFIX=]'
	@echo 'make demo               profile a real program on an emulated board'
	@echo 'make test | test-all | bench | lint | dist | clean'
