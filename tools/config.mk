# SPDX-License-Identifier: GPL-2.0-only
# The toolchain and the flags, for the top Makefile and that of selftests/. TOP is set.

O ?= $(TOP)/build
override O := $(abspath $(O))
ARCH ?= $(shell uname -m)
override ARCH := $(patsubst aarch64,arm64,$(ARCH))
PREFIX ?= /usr/local
VERSION := $(shell cat $(TOP)/VERSION)

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
else ifeq ($(origin CC),command line)
KCC ?= $(CC)
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow \
	-Wmissing-prototypes -Wstrict-prototypes -Wvla -Wformat=2
ALL_CPPFLAGS = -D_GNU_SOURCE -DKSTROBE_VERSION='"$(VERSION)"' -I$(TOP)/include -I$(TOP)/user
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SYSROOT_FLAGS) $(ALL_CPPFLAGS) $(CPPFLAGS) $(CFLAGS)
LIBS := -lelf -lz

ifdef SYSROOT
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
endif

# NO_LIBDW=1 and so on each leave out a library, and the feature that it serves.
optional = $(if $(NO_$(1)),$(eval ALL_CPPFLAGS += -DKSTROBE_NO_$(1)),$(eval LIBS := $(2) $(LIBS)))
$(call optional,JANSSON,-ljansson)
$(call optional,LIBLZMA,-llzma)
$(call optional,LIBKMOD,-lkmod)
$(call optional,LIBIBERTY,-liberty)
$(call optional,LIBDW,-ldw)

ifeq ($(V),1)
show = @:
else
Q := @
show = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,printf '  %-7s %s\n' $(1) $(@:$(O)/%=%))
MAKEFLAGS += --no-print-directory
endif

.DELETE_ON_ERROR:
