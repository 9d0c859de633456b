# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the lists of suites are for tools/test
# Which tests run where, in "make test" and in "make test-all". Jobs start in the order in which they
# are planned here, so the longest come first.

HOST_SUITES=(host oracle step unit fuzz)
GUEST_SUITES=(abi system accuracy idle java java+smp numa cpus nmi stress last)

# Without address space randomization, QEMU need not translate each command's code anew, and a guest
# gets through its tests about a third sooner. Each tier also has guests that keep it.
FIXED_ADDRESSES='--append norandmaps'

# These run on every kernel, since the module differs most from one kernel to the next in what they cover.
CORE=(abi system/{doctor,unwinding} stress)
# These depend on the kernel too. Each release of Linux runs one half on x86_64, and the other on arm64.
FIRST_HALF=(system/{events,hazards,hot_paths,probes,validator} nmi last)
SECOND_HALF=(system/{changes,filesystems,holds,jit,processes,recorder,returns,sessions,stalls,waiting})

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
	local oldest=(system/{always_on,filesystems,holds,real,returns,toolchains,validator,waiting})
	local debug=(system/hot_paths) others

	# A new program runs here until it is given another place.
	mapfile -t others < <(system_programs_but "${newest[@]}" "${oldest[@]}" "${debug[@]}" \
		system/{manual,returns_everywhere})
	VM_OPTIONS=$FIXED_ADDRESSES plan 5.10-arm64 abi "${oldest[@]}"
	VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-x86_64 "${others[@]}" nmi last
	VM_OPTIONS=$FIXED_ADDRESSES plan latest-x86_64 abi "${newest[@]}"
	VM_OPTIONS=$FIXED_ADDRESSES plan debug-quick-x86_64 abi/{files,probes,refusals,returns,spaces} "${debug[@]}" stress
	plan host host
	plan 6.1-arm64 accuracy java/{stacks,waiting}
	plan host oracle/{a64,exits,infer,readelf} step unit fuzz
	VM_OPTIONS='--nodes 2 --mte' plan 6.1-arm64 system/unwinding numa
	plan latest-x86_64 java/lives
}

# Every test runs, with the long ones, and every kernel and every JDK does.
plan_full_tier() {
	local kernel others

	# The other programs of system/ give the same results on any kernel.
	mapfile -t others < <(system_programs_but "${CORE[@]}" "${FIRST_HALF[@]}" "${SECOND_HALF[@]}")
	VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-x86_64 "${others[@]}"
	plan host "${HOST_SUITES[@]}"
	plan 6.1-x86_64 "${CORE[@]}" "${FIRST_HALF[@]}"
	plan 6.1-arm64 "${CORE[@]}" "${SECOND_HALF[@]}" system/{real,toolchains}
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan debug-x86_64 "${CORE[@]}" "${SECOND_HALF[@]}" nmi
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan debug-arm64 "${CORE[@]}" "${FIRST_HALF[@]}"
	plan packages packages
	for kernel in 6.1-{x86_64,arm64}; do
		plan "$kernel" accuracy java released
		KSTROBE_QUICK=1 KSTROBE_JDKS='11 21 25' plan "$kernel" java/{stacks,waiting}
	done
	for kernel in latest-arm64 6.12-x86_64 5.10-arm64; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" "${CORE[@]}" "${FIRST_HALF[@]}"
	done
	for kernel in latest-x86_64 6.12-arm64 5.10-x86_64; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" "${CORE[@]}" "${SECOND_HALF[@]}"
	done
	# Real-time locks and a board's lack of hooks and memory can show in either half.
	for kernel in rt-arm64 minimal-arm64; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" "${CORE[@]}" "${SECOND_HALF[@]}" "${FIRST_HALF[@]}"
	done
	KSTROBE_QUICK=1 plan latest-x86_64 java/{lives,stacks,waiting}+smp idle
	plan minimal-arm64 system/epochs
	plan 5.10-arm64 unit step idle
	plan 6.12-x86_64 numa cpus
	plan 6.12-arm64 numa cpus
}
