# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the lists of suites are for tools/test
# Which tests run where, in "make test" and in "make test-all". Jobs start in the order in which they
# are planned here, so the longest come first.

HOST_SUITES=(host oracle step unit fuzz)
GUEST_SUITES=(abi system accuracy idle java java+smp numa cpus nmi stress last)

# Without address space randomization, QEMU need not translate each command's code anew, and a guest
# gets through its tests about a third sooner. Each tier also has guests that keep it.
FIXED_ADDRESSES='--append norandmaps'

# The programs of system/ whose results depend on the architecture at most, and not on the kernel
SAME_ON_ANY_KERNEL=(system/{always_on,captures,epochs,libraries,outputs,toolchains})
# These take minutes, and show little of a kernel that the other programs do not.
REAL_PROGRAMS=(system/{real,returns_everywhere})

# system_programs_but PROGRAM...: prints the other programs of system/.
system_programs_but() {
	local file

	for file in "$TOP"/selftests/system/*.{c,sh}; do
		file=system/${file##*/}
		[[ " $* " == *" ${file%.*} "* ]] || echo "${file%.*}"
	done
}

# Every feature, on both architectures, on the oldest kernel and the newest, and under KASAN and
# lockdep. It leaves out the long tests.
plan_quick_tier() {
	local newest=(system/{events,hazards,probes,unwinding})
	local arm64=(system/{returns,toolchains,unwinding})
	local oldest=(system/{always_on,filesystems,holds,real,validator,waiting})
	local debug=(system/hot_paths) others

	# A new program runs here until it is given another place.
	mapfile -t others < <(system_programs_but "${newest[@]}" "${arm64[@]}" "${oldest[@]}" "${debug[@]}" \
		system/returns_everywhere)
	VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-x86_64 "${others[@]}" nmi last
	plan host host
	VM_OPTIONS=$FIXED_ADDRESSES plan debug-quick-x86_64 abi "${debug[@]}" stress
	VM_OPTIONS=$FIXED_ADDRESSES plan 5.10-arm64 abi "${oldest[@]}"
	plan latest-x86_64 abi "${newest[@]}"
	plan 6.1-arm64 "${arm64[@]}"
	plan host oracle step unit fuzz
	plan 6.1-arm64 accuracy java/{stacks,waiting}
	plan latest-x86_64 java/{lives,waiting}
	plan 6.1-arm64 numa
	plan 6.1-x86_64 cpus idle
}

# Each kernel runs all that depends on the kernel, and each JDK runs on both architectures.
plan_full_tier() {
	local by_kernel kernel

	mapfile -t by_kernel < <(system_programs_but "${SAME_ON_ANY_KERNEL[@]}" "${REAL_PROGRAMS[@]}")
	by_kernel=(abi "${by_kernel[@]}" accuracy idle java/waiting numa nmi stress last)

	for kernel in debug-{x86_64,arm64}; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" "${by_kernel[@]}"
	done
	# One kernel of each architecture has the long tests, and what is the same on any kernel.
	for kernel in 6.1-{x86_64,arm64}; do
		plan "$kernel" "${SAME_ON_ANY_KERNEL[@]}" "${REAL_PROGRAMS[@]}" "${by_kernel[@]}"
	done
	plan packages packages
	plan host "${HOST_SUITES[@]}"
	for kernel in 6.1-{x86_64,arm64}; do
		KSTROBE_QUICK=1 KSTROBE_JDKS='11 21 25' plan "$kernel" java
		plan "$kernel" java/{lives,real,stacks} released
	done
	for kernel in {latest,6.12,5.10}-{x86_64,arm64} rt-arm64; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" "${by_kernel[@]}"
	done
	# A board's kernel has no hooks and little memory, which every program has to bear.
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan minimal-arm64 abi system accuracy idle java/stacks stress
	KSTROBE_QUICK=1 plan latest-x86_64 java/{lives,stacks,waiting}+smp
	plan minimal-arm64 system/epochs
	plan 5.10-arm64 unit step
	plan 6.12-x86_64 cpus
	plan 6.12-arm64 cpus
}
