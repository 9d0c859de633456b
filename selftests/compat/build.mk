# SPDX-License-Identifier: GPL-2.0-only
# The 32-bit programs of this suite: workloads, the command, and some of the other suites' tests.

ARCH_32 := $(if $(filter arm64,$(ARCH)),arm,i386)
TRIPLET_32 := $(if $(filter arm64,$(ARCH)),arm-linux-gnueabihf,i686-linux-gnu)
GCC_32 := $(TRIPLET_32)-gcc
CLANG_32 := clang --target=$(TRIPLET_32) -fuse-ld=lld
W32 := $(W)/32

# $(call workload_32,NAME,SOURCES,FLAGS,COMPILER)
define workload_32
all: $(W32)/$(1)
$(W32)/$(1): $(addprefix workloads/,$(2)) workloads/work.h compat/build.mk
	$$(call show,CC)
	@mkdir -p $$(@D)
	$(Q)$(or $(4),$(GCC_32)) -O2 -D_GNU_SOURCE -pthread --sysroot=$(SYSROOT_32) -o $$@ $(addprefix workloads/,$(2)) $(3)
endef
add_32 = $(eval $(call workload_32,$(1),$(2),$(3),$(4)))

# $(call add_variant,NAME,FLAGS,COMPILER). The compilers leave unwind tables out of C for ARM anyway.
define add_variant
$(call add_32,compat-$(1),compat.c,$(2),$(3))
$(call add_32,signals-$(1),signals.c,$(2),$(3))
endef
$(call add_variant,gcc,)
$(call add_variant,clang,$(NO_CFI),$(CLANG_32))
$(call add_variant,small,-Os $(NO_CFI))
$(call add_variant,static,-static)
$(call add_variant,tables,-funwind-tables -g1)
ifeq ($(ARCH_32),arm)
$(call add_variant,a32,-marm)
$(call add_variant,clang-thumb,-mthumb -Oz $(NO_CFI),$(CLANG_32))
endif

$(call add_32,chain,chain.c)
$(call add_32,chain-g,chain.c,-g)
$(call add_32,probed,probed.c)
$(call add_32,libone.so,plugin.c,-shared -fPIC -DHOT=hot_one)
$(call add_32,library,library.c,$(subst -L$(W),-L$(W32),$(PLUGIN)))
$(call add_32,harness,../../Documentation/examples/harness.c,-funwind-tables -Wall -Wextra -I$(TOP)/include/uapi)
$(W32)/library: $(W32)/libone.so

all: $(W32)/chain-g-stripped
$(W32)/chain-g-stripped: $(W32)/chain-g
	$(Q)$(TRIPLET_32)-strip -o $@ $<

TESTS_32 := abi/files abi/records abi/refusals step32/step
MAKE_32 = $(MAKE) O=$(O)/32 ARCH=$(ARCH_32) CROSS_COMPILE=$(TRIPLET_32)- SYSROOT=$(SYSROOT_32) \
	RECORD_ONLY=1 NO_LIBDW=0 NO_LIBIBERTY=0 SUITES='abi step32'

all: programs-32
programs-32:
	+$(Q)$(MAKE_32) $(TESTS_32:%=$(O)/32/selftests/%)
	$(Q)install -C -D -t $(W32) $(O)/32/kstrobe
	$(Q)for test in $(TESTS_32); do install -C -D $(O)/32/selftests/$$test $(OUT)/compat/$${test#*/}-32 || exit; done

.PHONY: programs-32
