# SPDX-License-Identifier: GPL-2.0-only
# The toolchain and the flags, for the top Makefile and that of selftests/. TOP is set.

O ?= $(TOP)/build
override O := $(abspath $(O))
ARCH ?= $(shell uname -m)
override ARCH := $(patsubst aarch64,arm64,$(ARCH))
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
VERSION := $(shell cat $(TOP)/VERSION)

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
else ifeq ($(origin CC),command line)
KCC ?= $(CC)
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
LDCONFIG ?= ldconfig
STRIP ?= $(CROSS_COMPILE)strip
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow \
	-Wmissing-prototypes -Wstrict-prototypes -Wvla -Wformat=2
ALL_CPPFLAGS = -D_GNU_SOURCE -DNCURSES_WIDECHAR=1 -DKSTROBE_VERSION='"$(VERSION)"' \
	-I$(TOP)/include -I$(TOP)/user -isystem $(O)/generated
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SYSROOT_FLAGS) $(ALL_CPPFLAGS) $(CPPFLAGS) $(CFLAGS)
LIBS := -lelf -lz

ifdef SYSROOT
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
endif

# NO_LIBDW=1 and so on each leave out a library, and the feature that it serves. So does a
# missing header, with a note; NO_LIBDW=0 makes that an error. RECORD_ONLY=1 leaves out them all.
# The module needs none of them.
has_header = $(if $(ONLY_MODULE),1,$(shell $(CC) $(SYSROOT_FLAGS) $(CPPFLAGS) $(CFLAGS) -E -include $(1) -xc /dev/null \
	>/dev/null 2>&1 && echo 1))

# optional(NAME, HEADER, LIBRARY, VARIABLE OF LIBRARIES)
define optional
ifeq ($$(NO_$(1)),)
override NO_$(1) := $$(or $$(RECORD_ONLY),$$(if $$(call has_header,$(2)),,1))
MISSING += $$(if $$(RECORD_ONLY),,$$(if $$(NO_$(1)),$(2)))
endif
override NO_$(1) := $$(filter-out 0,$$(NO_$(1)))
ALL_CPPFLAGS += $$(if $$(NO_$(1)),-DKSTROBE_NO_$(1))
$(4) := $$(if $$(NO_$(1)),,$(3)) $$($(4))
endef

PROTOC_C ?= protoc-c
ifeq ($(NO_PROTOBUF_C)$(RECORD_ONLY)$(shell command -v $(PROTOC_C)),)
NO_PROTOBUF_C := 1
MISSING += $(PROTOC_C)
endif

$(eval $(call optional,LIBLZMA,lzma.h,-llzma,LIBS))
$(eval $(call optional,LIBKMOD,libkmod.h,-lkmod,LIBS))
$(eval $(call optional,LIBIBERTY,libiberty/demangle.h,-liberty,LIBS))
$(eval $(call optional,LIBDW,elfutils/libdw.h,-ldw,LIBS))
$(eval $(call optional,PROTOBUF_C,protobuf-c/protobuf-c.h,-lprotobuf-c,LIBS))
$(eval $(call optional,JANSSON,jansson.h,-ljansson,CLI_LIBS))
$(eval $(call optional,NCURSES,curses.h,-lncursesw -ltinfo,CLI_LIBS))
$(eval $(call optional,LIBEVENT,event2/http.h,-levent_extra -levent_core,CLI_LIBS))

ifeq ($(V),1)
show = @:
else
Q := @
show = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,printf '  %-7s %s\n' $(1) $(@:$(O)/%=%))
MAKEFLAGS += --no-print-directory
endif

.DELETE_ON_ERROR:
