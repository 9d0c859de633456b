# SPDX-License-Identifier: GPL-2.0-only

obj-m := kstrobe.o

kstrobe-y := $(addprefix kmod/, \
	alloc.o check.o config.o cpu.o defer.o device.o file.o hooks.o ioctl.o jit.o pool.o \
	ranges.o reader.o resident.o ring.o room.o sample.o session.o set.o space.o symbol.o \
	table.o target.o vmas.o walk.o worker.o \
	access/copy.o access/locate.o access/name.o access/proxy.o access/read.o access/version.o \
	probe/hazard.o probe/kprobe.o probe/spot.o probe/uprobe.o \
	source/calls.o source/counter.o source/perf.o source/source.o)
kstrobe-$(CONFIG_KPROBES) += kmod/source/kprobe.o
kstrobe-$(CONFIG_KPROBES_ON_FTRACE) += kmod/probe/ftrace.o
kstrobe-$(CONFIG_UPROBES) += $(addprefix kmod/, \
	probe/abi.o probe/utask.o source/activations.o source/breakpoints.o source/exit_wait.o \
	source/pairing.o source/returns.o source/uprobe.o)
kstrobe-$(CONFIG_TRACEPOINTS) += kmod/probe/tracepoint.o kmod/source/off_cpu.o
kstrobe-$(CONFIG_CGROUPS) += kmod/cgroup.o
kstrobe-$(CONFIG_X86_64) += kmod/arch/x86_64.o
kstrobe-$(CONFIG_ARM64) += kmod/arch/arm64.o kmod/arch/arm64_stack.o

# The companion of "kstrobe probe-check --self-test"
ifdef CONFIG_KPROBES
obj-m += kstrobe_probetest.o
endif
kstrobe_probetest-y := $(addprefix kmod/probetest/,classes.o device.o scenario.o)
ifdef CONFIG_SMP
kstrobe_probetest-$(CONFIG_X86_64) += kmod/probetest/pmu.o
endif
asflags-y := -I$(src)/include -Wa,--noexecstack

# Its instructions are the ones under test, so none may be annotated or rewritten.
OBJECT_FILES_NON_STANDARD_classes.o := y

ccflags-y := -I$(src)/include -I$(src)/kmod
ccflags-y += -DKSTROBE_VERSION=\"$(shell cat $(src)/VERSION)\"

# A hook keeps its frame while it works, so that the recorder can tell its samples.
CFLAGS_hooks.o := -fno-optimize-sibling-calls
CFLAGS_kmod/hooks.o := $(CFLAGS_hooks.o)

include $(src)/kmod/compat/Kbuild.include
