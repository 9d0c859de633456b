# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the benchmarks that count by the QEMU plugin in tools/meter.

METER=$TOP/build/host/meter.so
LARGE_GUEST=(--smp 64 --mem 16384)

build_meter() {
	host_make O="${METER%/*}" user &&
		gcc -O2 -Wall -shared -fPIC -pthread -D_GNU_SOURCE -I"$TOP/include" -I"$TOP/user" -o "$METER" \
			"$TOP/tools/meter/meter.c" "${METER%/*}/libkstrobe.a"
}

# metered ARCH 'NAME PART...' VM-OPTION...
metered() {
	local words

	read -ra words <<<"$2"
	"$TOP/tools/vm" build -k "6.1-$1" --one-jdk && guest_make "$1" -C selftests || return
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/tools/vm" run -k "6.1-$1" --one-jdk --share "$(guest_build_dir "$1")/selftests" --plugin "$METER" "${@:3}" -- \
		sh -c 'cp -r bench workloads /tmp && exec python3 "/tmp/bench/$0.py" "$@"' "${words[@]}" | sed -u "s/^/[$1] /"
}

# measure_caches PART...
measure_caches() {
	local status=0

	build_meter || return
	metered x86_64 "caches $*" --icount --cpu Nehalem || status=1
	metered arm64 "caches $*" --icount --cpu cortex-a72 || status=1
	return "$status"
}

# QEMU 7.2 cannot boot an x86_64 guest that has several CPUs and counts instructions. Without the argument, such a guest
# would not trust its TSC, and all its CPUs would read the HPET under one lock.
measure_cpus() {
	local status=0

	build_meter || return
	metered arm64 "cpus many" "${LARGE_GUEST[@]}" --icount --cpu cortex-a72 || status=1
	metered arm64 "cpus one" --smp 2 --icount --cpu cortex-a72 || status=1
	metered x86_64 "cpus sharing" "${LARGE_GUEST[@]}" --append tsc=reliable || status=1
	return "$status"
}
