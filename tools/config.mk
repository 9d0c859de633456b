# SPDX-License-Identifier: GPL-2.0-only
# The toolchain and the flags, for the top Makefile and that of selftests/. TOP is set.

O ?= $(TOP)/build
override O := $(abspath $(O))
ARCH ?= $(shell uname -m)
override ARCH := $(patsubst aarch64,arm64,$(ARCH))
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
UNITDIR ?= $(PREFIX)/lib/systemd/system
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
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DNCURSES_WIDECHAR=1 -DKSTROBE_VERSION='"$(VERSION)"' \
	-I$(TOP)/include -I$(TOP)/user -isystem $(O)/generated
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SYSROOT_FLAGS) $(ALL_CPPFLAGS) $(CPPFLAGS) $(CFLAGS)

ifdef SYSROOT
SYSROOT_FLAGS := --sysroot=$(SYSROOT)
endif

PROTOC_C ?= protoc-c

# NEEDED lists what the build needs, each as HEADER:DEBIAN-PACKAGE:SWITCH, for tools/check-libraries.
NEEDED := gelf.h:libelf-dev: zlib.h:zlib1g-dev: yajl/yajl_gen.h:libyajl-dev:
LIBS := $(if $(filter -static%,$(LDFLAGS)),-lyajl_s,-lyajl) -lelf -lz -lm

# optional(NAME, HEADER, DEBIAN PACKAGE, LINKER FLAGS, THE VARIABLE THAT TAKES THEM)
# NO_NAME=1 leaves out the library, and the feature that it serves. RECORD_ONLY=1 leaves out every
# optional library but those that have NO_NAME=0.
define optional
override NO_$(1) := $$(filter-out 0,$$(or $$(NO_$(1)),$$(RECORD_ONLY)))
ifeq ($$(NO_$(1)),)
NEEDED += $(2):$(3):NO_$(1)
$(5) := $(4) $$($(5))
else
ALL_CPPFLAGS += -DKSTROBE_NO_$(1)
endif
endef

$(eval $(call optional,LIBLZMA,lzma.h,liblzma-dev,-llzma,LIBS))
$(eval $(call optional,LIBKMOD,libkmod.h,libkmod-dev,-lkmod,LIBS))
$(eval $(call optional,LIBIBERTY,libiberty/demangle.h,libiberty-dev,-liberty,LIBS))
$(eval $(call optional,LIBDW,elfutils/libdw.h,libdw-dev,-ldw,LIBS))
$(eval $(call optional,PROTOBUF_C,protobuf-c/protobuf-c.h,libprotobuf-c-dev,-lprotobuf-c,LIBS))
$(eval $(call optional,LIBTRACEEVENT,traceevent/event-parse.h,libtraceevent-dev,-ltraceevent,LIBS))
# libpfm is loaded on first use, since its 41,000 relocations would slow every start.
$(eval $(call optional,LIBPFM,perfmon/pfmlib_perf_event.h,libpfm4-dev,-ldl,LIBS))
# So are these two, which bring in some thirty libraries between them.
$(eval $(call optional,LIBCURL,curl/curl.h,libcurl4-openssl-dev,-ldl,LIBS))
$(eval $(call optional,DEBUGINFOD,elfutils/debuginfod.h,libdebuginfod-dev,-ldl,LIBS))
$(eval $(call optional,JANSSON,jansson.h,libjansson-dev,-ljansson,CLI_LIBS))
$(eval $(call optional,NCURSES,curses.h,libncurses-dev,-lncursesw -ltinfo,CLI_LIBS))
$(eval $(call optional,LIBEVENT,event2/http.h,libevent-dev,-levent_extra -levent_core,CLI_LIBS))

# This leaves out the parts that need no library, but that a board can do without.
ifneq ($(filter-out 0,$(RECORD_ONLY)),)
ALL_CPPFLAGS += -DKSTROBE_RECORD_ONLY
endif

ifeq ($(V),1)
show = @:
else
Q := @
show = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,printf '  %-7s %s\n' $(1) $(@:$(O)/%=%))
MAKEFLAGS += --no-print-directory
endif

.DELETE_ON_ERROR:
