# SPDX-License-Identifier: GPL-2.0-only
# The tests, with kselftest's targets:
#
#	make -C selftests run_tests			on this machine, as root
#	make -C selftests install INSTALL_PATH=DIR	then DIR/run_kselftest.sh on another
#
# KSELFTEST is the directory with kselftest_harness.h. Without it, tools/kernel-tools
# fetches one. SUITES chooses among the suites. The suite "compat" needs a 32-bit root in SYSROOT_32.

TOP := $(abspath $(CURDIR)/..)
include $(TOP)/tools/config.mk

OUT := $(O)/selftests
INSTALL_PATH ?= $(O)/kselftest_install
SUITES ?= unit abi system java accuracy idle numa cpus nmi step stress last
ifeq ($(KSELFTEST),)
KSELFTEST := $(shell $(TOP)/tools/kernel-tools)
endif

OBJECTS := $(O)/selftests-objects
GUEST_SUITES := abi system compat java accuracy idle numa cpus nmi step stress sweep last released

# SUITE/NAME.c and SUITE/NAME.sh are both installed as SUITE/NAME.
C_TESTS := $(patsubst %.c,$(OUT)/%,$(wildcard $(SUITES:%=%/*.c)))
SCRIPT_TESTS := $(patsubst %.sh,$(OUT)/%,$(wildcard $(SUITES:%=%/*.sh)))
REMOVED_TESTS := $(filter-out $(C_TESTS) $(SCRIPT_TESTS) %.py %-32,$(wildcard $(SUITES:%=$(OUT)/%/*)))
LIB_OBJECTS := $(patsubst %.c,$(OBJECTS)/%.o,$(wildcard lib/*.c))
HELPER_PROGRAMS := $(OUT)/helpers/features $(OUT)/helpers/stacks
COPIES := $(addprefix $(OUT)/,run_kselftest.sh expected-skips \
	$(wildcard bench/*.py lib/*.sh helpers/*.awk helpers/*.py helpers/*.sh))
# The harness is not written for these warnings.
TEST_CFLAGS = $(ALL_CFLAGS) -I$(CURDIR) -isystem $(KSELFTEST) -Wno-sign-compare -MMD -MP

all: $(C_TESTS) $(SCRIPT_TESTS) $(COPIES) $(OUT)/VERSION \
	$(if $(SCRIPT_TESTS),$(HELPER_PROGRAMS) $(O)/libkstrobe.a)
	$(if $(REMOVED_TESTS),$(Q)rm -f $(REMOVED_TESTS))

ifneq ($(filter $(GUEST_SUITES),$(SUITES)),)
include workloads/build.mk
all: $(WORKLOADS)
endif

ifneq ($(filter compat,$(SUITES)),)
include compat/build.mk
endif

$(O)/libkstrobe.a: FORCE
	$(Q)$(MAKE) -C $(TOP) O=$(O) user

$(OBJECTS)/%.o: %.c $(O)/libkstrobe.a
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) $(TEST_CFLAGS) -c -o $@ $<

$(OBJECTS)/lib.a: $(LIB_OBJECTS)
	$(Q)rm -f $@ && $(AR) rcs $@ $^ $(O)/user/cli/parse.o $(wildcard $(O)/user/live/server*.o) \
		$(addprefix $(O)/user/check/,baseline.o compare.o finding.o report.o)

$(C_TESTS): $(OUT)/%: $(OBJECTS)/%.o $(OBJECTS)/lib.a
	$(call show,LD)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) -o $@ $^ $(O)/libkstrobe.a \
		$(CLI_LIBS) $(LIBS) $(PEER_LIBS)

$(OUT)/bench/unwinder: PEER_LIBS := -lunwind-generic

# The scripts run these for each check, and a static program starts much sooner in an emulator.
$(HELPER_PROGRAMS): $(OUT)/%: %.c
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) -O2 -static -s $(WARNINGS) $(SYSROOT_FLAGS) -D_GNU_SOURCE -I$(CURDIR) -I$(TOP)/include \
		-o $@ $(filter %.c,$^)

$(OUT)/helpers/features: $(TOP)/include/uapi/kstrobe.h
$(OUT)/helpers/stacks: lib/folded.c lib/folded.h

$(SCRIPT_TESTS): $(OUT)/%: %.sh
	$(Q)install -D $< $@

$(COPIES): $(OUT)/%: %
	@mkdir -p $(@D)
	$(Q)cp $< $@

# The last release's command, which has to keep working with each later module.
RELEASE := f1d283c
all: $(if $(filter released,$(SUITES)),$(OUT)/workloads/released/kstrobe)

$(OUT)/workloads/released/kstrobe: $(O)/$(RELEASE)/Makefile
	$(Q)$(MAKE) -C $(<D) O=$(<D)/build $(<D)/build/kstrobe
	$(Q)install -D $(<D)/build/kstrobe $@

$(O)/$(RELEASE)/Makefile:
	@mkdir -p $(@D)
	$(Q)git -C $(TOP) archive -o $(@D).tar $(RELEASE) && tar -x -f $(@D).tar -C $(@D) && rm $(@D).tar

$(OUT)/VERSION: $(TOP)/VERSION
	$(Q)install -D -m 644 $< $@

run_tests: all
	PATH=$(O):$$PATH $(OUT)/run_kselftest.sh $(SUITES)

install: all
	mkdir -p $(INSTALL_PATH)
	cp -R $(OUT)/. $(INSTALL_PATH)

clean:
	rm -rf $(OUT) $(OBJECTS)

-include $(wildcard $(OBJECTS)/*/*.d)

.PHONY: all run_tests install clean FORCE
