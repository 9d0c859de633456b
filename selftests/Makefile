# SPDX-License-Identifier: GPL-2.0-only
# The tests, with kselftest's targets:
#
#	make -C selftests run_tests			on this machine, as root
#	make -C selftests install INSTALL_PATH=DIR	then DIR/run_kselftest.sh on another
#
# KSELFTEST is the directory with kselftest_harness.h. Without it, tools/kernel-tools
# fetches one. SUITES chooses among the suites.

TOP := $(abspath $(CURDIR)/..)
include $(TOP)/tools/config.mk

OUT := $(O)/selftests
INSTALL_PATH ?= $(O)/kselftest_install
SUITES ?= unit abi system java accuracy numa cpus nmi step stress last
ifeq ($(KSELFTEST),)
KSELFTEST := $(shell $(TOP)/tools/kernel-tools)
endif

sources_of = $(wildcard $(1)/*.c)
TESTS := $(patsubst %.c,$(OUT)/%,$(foreach suite,$(SUITES),$(call sources_of,$(suite))))
HELPERS := $(patsubst %.c,$(OUT)/%.o,$(wildcard lib/*.c))
# The harness is not written for these warnings.
TEST_CFLAGS = $(ALL_CFLAGS) -I$(CURDIR) -isystem $(KSELFTEST) -Wno-sign-compare -MMD -MP

SCRIPTS := $(addprefix $(OUT)/,run_kselftest.sh expected-skips $(wildcard bench/*.py))

all: $(TESTS) $(SCRIPTS)

ifneq ($(filter abi system java accuracy numa cpus nmi step stress sweep last,$(SUITES)),)
include workloads/build.mk
all: $(WORKLOADS)
endif

$(O)/libkstrobe.a: FORCE
	$(Q)$(MAKE) -C $(TOP) O=$(O) user

$(OUT)/lib/%.o: lib/%.c $(O)/libkstrobe.a
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(TEST_CFLAGS) -c -o $@ $<

$(OUT)/lib/helpers.a: $(HELPERS)
	$(Q)rm -f $@ && $(AR) rcs $@ $^ $(O)/user/cli/parse.o $(wildcard $(O)/user/live/server*.o) \
		$(addprefix $(O)/user/check/,baseline.o compare.o finding.o report.o)

$(TESTS): $(OUT)/%: %.c $(OUT)/lib/helpers.a
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(TEST_CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) -o $@ $< \
		$(OUT)/lib/helpers.a $(O)/libkstrobe.a $(CLI_LIBS) $(LIBS) $(PEER_LIBS)

$(OUT)/bench/unwinder: PEER_LIBS := -lunwind-generic

$(SCRIPTS): $(OUT)/%: %
	@mkdir -p $(@D)
	$(Q)cp $< $@

run_tests: all
	PATH=$(O):$$PATH $(OUT)/run_kselftest.sh $(SUITES)

install: all
	mkdir -p $(INSTALL_PATH)
	tar -c -C $(OUT) --exclude='*.d' --exclude=./lib . | tar -x -C $(INSTALL_PATH)

clean:
	rm -rf $(OUT)

-include $(wildcard $(OUT)/*/*.d)

.PHONY: all run_tests install clean FORCE
