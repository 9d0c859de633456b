# SPDX-License-Identifier: GPL-2.0-only

obj-m := kstrobe.o

kstrobe-y := $(addprefix kmod/, \
	alloc.o config.o cpu.o defer.o device.o file.o hooks.o ioctl.o pool.o ranges.o reader.o \
	ring.o sample.o session.o set.o space.o symbol.o table.o target.o walk.o worker.o \
	source/perf.o)
kstrobe-$(CONFIG_CGROUPS) += kmod/cgroup.o
kstrobe-$(CONFIG_X86_64) += kmod/arch/x86_64.o
kstrobe-$(CONFIG_ARM64) += kmod/arch/arm64.o

ccflags-y := -std=gnu11 -I$(src)/include -I$(src)/kmod
ccflags-y += -DKSTROBE_VERSION=\"$(shell cat $(src)/VERSION)\"

# A hook keeps its frame while it works, so that the recorder can tell its samples.
CFLAGS_hooks.o := -fno-optimize-sibling-calls
CFLAGS_kmod/hooks.o := $(CFLAGS_hooks.o)

include $(src)/kmod/compat/Kbuild.include
