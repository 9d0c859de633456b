# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the lists of suites are for tools/test
# Which tests run where, in "make test" and in "make test-all". Jobs start in the order in which they
# are planned here, so the shortest come last.

HOST_SUITES=(host oracle step unit fuzz)
GUEST_SUITES=(abi system compat accuracy idle java java+smp numa cpus nmi stress last)

# Without address space randomization, QEMU need not translate each command's code anew, and a guest
# gets through its tests about a third sooner. Each tier also has guests that keep it.
FIXED_ADDRESSES='--append norandmaps'
# Likewise, the mitigations for speculation cost an emulator much. The newest kernel keeps them.
QUICKEST="$FIXED_ADDRESSES --append mitigations=off --append init_on_alloc=0"

# These run on every kernel, since the module differs most from one kernel to the next in what they cover.
CORE=(abi system/doctor stress)
# These four groups depend on the kernel too. The last of them ends by locking the kernel down.
STACKS=(system/{events,hazards,hot_paths,kernel_frames,unwinding})
RETURNS=(system/{changes,fields,heap,holds,returns,threads,waiting})
PROCESSES=(system/{filesystems,jit,processes,recorder,sessions,stalls})
PROBES=(system/{probes,validator} last)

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
	local oldest=(system/{filesystems,holds,real,returns,validator,waiting})
	local debug=(system/{hot_paths,kernel_frames}) others

	# A new program runs here until it is given another place.
	mapfile -t others < <(system_programs_but "${newest[@]}" "${oldest[@]}" "${debug[@]}" \
		system/{interpreters,manual,returns_everywhere,services})
	VM_OPTIONS=$QUICKEST plan 6.1-x86_64 "${others[@]}" nmi/storm last
	VM_OPTIONS=$FIXED_ADDRESSES plan debug-quick-x86_64 abi/{interpreters,probes,programs,returns,spaces} "${debug[@]}" stress
	VM_OPTIONS=$QUICKEST plan 5.10-arm64 abi "${oldest[@]}" system/{node,python}
	VM_OPTIONS=$FIXED_ADDRESSES plan latest-x86_64 abi/{files,probes,records,returns} "${newest[@]}"
	plan 6.1-arm64 accuracy java/{stacks,waiting}
	VM_OPTIONS=$QUICKEST plan 6.1-arm64 compat/{events,real,stacks}
	VM_OPTIONS=$QUICKEST plan 5.10-x86_64 compat
	plan host host
	VM_OPTIONS='--nodes 2 --mte' plan 6.1-arm64 system/unwinding numa
	plan host oracle/{a64,arm,readelf} step unit fuzz
	plan latest-x86_64 java/lives
}

# plan_kernel KERNEL PROGRAM...: the core and these programs, without the long tests.
plan_kernel() {
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$1" "${CORE[@]}" "${@:2}"
}

# Every test runs, with the long ones, and every kernel and every JDK does.
plan_full_tier() {
	local kernel others

	# The other programs of system/ give the same results on any kernel.
	mapfile -t others < <(system_programs_but "${CORE[@]}" "${STACKS[@]}" "${RETURNS[@]}" "${PROCESSES[@]}" \
		"${PROBES[@]}" system/services)

	# These differ most from the quick tier, and so are the likeliest to show a fault.
	plan host "${HOST_SUITES[@]}"
	VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-x86_64 "${others[@]}"
	plan_kernel minimal-arm64 "${PROCESSES[@]}" system/{epochs,unwinding}
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan noperf-arm64 system/{doctor,unwinding} compat/stacks
	KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-arm64 compat
	VM_OPTIONS=$FIXED_ADDRESSES plan 6.1-x86_64 compat
	for kernel in 5.10-{x86_64,arm64} latest-{x86_64,arm64} debug-x86_64; do
		KSTROBE_QUICK=1 VM_OPTIONS=$FIXED_ADDRESSES plan "$kernel" compat/{events,stacks}
	done
	plan packages packages
	VM_OPTIONS="$FIXED_ADDRESSES --packages $TOP/tools/guest/service-packages" plan 6.1-x86_64 system/services
	for kernel in 6.1-{x86_64,arm64}; do
		plan "$kernel" accuracy java released
		KSTROBE_QUICK=1 KSTROBE_JDKS='11 21 25' plan "$kernel" java/stacks
	done
	KSTROBE_JDKS=25 plan 6.1-arm64 java/frames

	plan 6.1-x86_64 "${CORE[@]}" "${PROCESSES[@]}" nmi "${PROBES[@]}"
	plan 6.1-arm64 "${CORE[@]}" "${STACKS[@]}" "${RETURNS[@]}" system/{node,python,toolchains}
	plan_kernel debug-x86_64 "${RETURNS[@]}" nmi
	plan_kernel debug-quick-x86_64 system/{kernel_frames,node,python}
	plan_kernel debug-arm64 system/unwinding nmi
	KSTROBE_QUICK=1 plan 5.10-arm64 unit step idle

	# The oldest release and the newest run each group on one architecture.
	plan_kernel 5.10-arm64 "${RETURNS[@]}" "${PROCESSES[@]}"
	plan_kernel 5.10-x86_64 "${STACKS[@]}" nmi "${PROBES[@]}"
	plan_kernel latest-arm64 "${STACKS[@]}" "${PROBES[@]}"
	plan_kernel latest-x86_64 "${RETURNS[@]}" "${PROCESSES[@]}"
	plan_kernel rt-arm64 "${STACKS[@]}" system/waiting
	plan_kernel 6.12-arm64 "${RETURNS[@]}"
	plan_kernel 6.12-x86_64 nmi "${PROBES[@]}"

	KSTROBE_QUICK=1 plan latest-x86_64 java/{lives,stacks}+smp idle
	plan 6.1-x86_64 idle/push
	plan 6.12-x86_64 numa cpus
	plan 6.12-arm64 numa
}
