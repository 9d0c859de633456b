# SPDX-License-Identifier: GPL-2.0-only

obj-m := kstrobe.o

# The folders are in the order of tools/layers.
kstrobe-y := $(addprefix kmod/, \
	config.o device.o ioctl.o reader.o session.o worker.o \
	$(addprefix source/,calls.o program.o source.o timer.o) \
	$(addprefix access/,locate.o preserve.o proxy.o request.o) \
	$(addprefix buffer/,buffer.o memory.o resize.o ring.o) \
	$(addprefix sample/,cpu.o defer.o resident.o sample.o script.o stale.o walk.o walk_32.o) \
	$(addprefix track/,describe.o hooks.o ranges.o space.o target.o) \
	$(addprefix file/,copy.o file.o name.o pin.o place.o read.o special.o table.o version.o watch.o) \
	$(addprefix probe/,check.o hazard.o kprobe.o spec.o symbol.o uprobe.o) \
	$(addprefix lib/,alloc.o pool.o set.o vmas.o workqueue.o))
kstrobe-$(CONFIG_PERF_EVENTS) += $(addprefix kmod/source/,counter.o perf.o software.o)
kstrobe-$(CONFIG_KPROBES) += kmod/source/kprobe.o
kstrobe-$(CONFIG_KPROBES_ON_FTRACE) += kmod/probe/ftrace.o
kstrobe-$(CONFIG_UPROBES) += $(addprefix kmod/, \
	probe/abi.o probe/utask.o source/activations.o source/breakpoints.o source/exit_wait.o \
	source/pairing.o source/returns.o source/uprobe.o)
kstrobe-$(CONFIG_TRACEPOINTS) += kmod/probe/tracepoint.o kmod/source/off_cpu.o
kstrobe-$(CONFIG_CGROUPS) += kmod/track/cgroup.o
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
CFLAGS_kmod/track/hooks.o := $(CFLAGS_hooks.o)

include $(src)/kmod/compat/Kbuild.include
