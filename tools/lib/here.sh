# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs a benchmark on this machine. The build is that of a plain "make", and only the measuring is done as root.

HERE_BUILD=$TOP/build

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# A module that this loads is unloaded at the end. One that was loaded before may be of another build, so ORIGIN says so.
prepare_here() {
	python3 -c 'import sys; sys.exit(sys.version_info < (3, 9))' || die 1 "measuring this machine needs Python 3.9 or later"
	((EUID == 0)) || command -v sudo >/dev/null || die 1 "measuring this machine needs root, and sudo is missing"
	ORIGIN=$(describe_checkout)
	say "building kstrobe"
	host_make O="$HERE_BUILD" user
	if [[ -e /dev/kstrobe ]]; then
		ORIGIN+="${ORIGIN:+, }with a module that was loaded before"
		return
	fi
	host_make O="$HERE_BUILD" module
	say "loading kstrobe.ko until the end of the run"
	as_root insmod "$HERE_BUILD/kstrobe.ko" ||
		die 1 "the kernel refused the module; for Secure Boot, see Documentation/building.md"
	trap 'as_root rmmod kstrobe' EXIT
}

# run_here NAME ARGUMENT...
run_here() {
	as_root env "PATH=$HERE_BUILD:$PATH" python3 -B "$HERE_BUILD/selftests/bench/$1.py" "${@:2}"
}

# This builds only what the table needs, so it takes no other compilers. The table is all of the standard output.
peers_here() {
	local tests=$HERE_BUILD/selftests options=(--origin "$ORIGIN") arguments

	host_make -C selftests O="$HERE_BUILD" KSELFTEST=unused SUITES=accuracy \
		"$tests"/workloads/{deep-fp,libhold.so,mixed.py,functions.py} \
		"$tests"/bench/{lab,peers,profilers,roots,sheet,wholeness}.py || return
	if command -v stap >/dev/null; then
		arguments=$(run_here peers --stap-arguments "$@") || return
		! systemtap_build "$tests" stap "$arguments" || options+=(--systemtap "$tests/$STAP_MODULE")
	fi
	say "measuring; keep the machine quiet until the table ends"
	run_here peers "${options[@]}" "$@"
}

# here NAME PART...
here() {
	if [[ $1 == peers ]]; then
		peers_here "${@:2}"
		return
	fi
	host_make -C selftests O="$HERE_BUILD" SUITES=accuracy || return
	echo "Costs are nanoseconds of CPU 0."
	run_here "$@"
}
