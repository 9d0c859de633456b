#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs the named suites, or all that are here, and ends with a count.
# usage: run_kselftest.sh [SUITE | SUITE/PROGRAM]...
#
# Where $KSTROBE_KERNEL names one of the rig's kernels, a skip fails unless
# expected-skips lists it.
set -u
# No test may reach another host. Those of debuginfod name their own server.
unset DEBUGINFOD_URLS

cd "$(dirname "$0")" || exit
passed=0 failed=0 skipped=0
RATE_LIMIT=/proc/sys/kernel/perf_event_max_sample_rate
first_rate_limit=$(cat "$RATE_LIMIT" 2>/dev/null)

# The kernel lowers it after slow interrupts, such as those of an emulated PMU.
restore_rate_limit() {
	[[ ! -w $RATE_LIMIT || $(<"$RATE_LIMIT") == "$first_rate_limit" ]] ||
		echo "$first_rate_limit" >"$RATE_LIMIT"
}

skip_is_expected() {
	local kernel reason

	[[ ${KSTROBE_KERNEL:-} && $KSTROBE_KERNEL != tree-* ]] || return 0
	while read -r kernel reason _; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $KSTROBE_KERNEL == $kernel && $1 == "$reason" ]] && return 0
	done <expected-skips
	return 1
}

# A program that ends before its plan does has failed, whatever it printed.
run_program() {
	local name=$1${2:+ ($2)} line planned=-1 seen=0 start=$SECONDS

	# The kernel's log then shows whom to blame for a warning.
	[[ ! -w /dev/kmsg || ! -d /sys/module/kstrobe ]] ||
		echo "<4>kselftest: $1" >/dev/kmsg
	while IFS= read -r line; do
		case $line in
		1..*) planned=${line#1..} planned=${planned%% *} ;;
		"ok "*"# SKIP "*)
			((++seen))
			if skip_is_expected "${line##*# SKIP }"; then
				((++skipped))
			else
				line="not ${line%%# SKIP*}# unexpected skip: ${line##*# SKIP }"
				((++failed))
			fi
			;;
		"ok "*) ((++seen, ++passed)) ;;
		"not ok "*) ((++seen, ++failed)) ;;
		esac
		[[ $line =~ ^(TAP|1\.\.|\#\ +(RUN|OK|Starting|PASSED|Totals)) ]] || echo "$name: $line"
	done < <("./$1" 2>&1 </dev/null)
	restore_rate_limit
	if ((seen != planned)); then
		echo "$name: not ok: it ended after $seen tests"
		((++failed))
	fi
	((planned == 0)) || echo "$name: # took $((SECONDS - start)) s"
}

# $KSTROBE_JDKS may list some of them, by version.
run_on_each_jdk() {
	local home homes=(/usr/lib/jvm/java-[1-9][0-9]-openjdk*) version

	[[ -z ${KSTROBE_JDKS:-} ]] || homes=()
	for version in ${KSTROBE_JDKS:-}; do
		homes+=(/usr/lib/jvm/java-"$version"-openjdk*)
	done
	for home in "${homes[@]}"; do
		PATH=$home/bin:$PATH JAVA_HOME=$home run_program "$1" "${home##*/}"
	done
}

(($#)) || set -- */
for suite in "${@%/}"; do
	[[ ! $suite =~ ^(bench|helpers|lib|workloads)$ ]] || continue
	found=0
	for program in "$suite" "$suite"/*; do
		[[ -f $program && -x $program ]] || continue
		found=1
		if [[ $suite == java* ]]; then run_on_each_jdk "$program"; else run_program "$program"; fi
	done
	if ((!found)); then
		echo "$suite: not ok: there is no such suite"
		((++failed))
	fi
done

if [[ ${KSTROBE_TEST:-} ]] && ((passed + failed + skipped == 0)); then
	echo "not ok: no test is named $KSTROBE_TEST"
	((++failed))
fi
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
