# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# What the machine under test has, and changes to it that last for one test.

# shellcheck source=../lib/tap.sh
. "${BASH_SOURCE[0]%/*}/tap.sh"

KPROBES_SWITCH=/sys/kernel/debug/kprobes/enabled
# A pattern for the start of a system call's function.
ANY_SYSCALL='(__x64_sys|__arm64_sys|sys|SyS)_'

on_x86() {
	[[ $HOSTTYPE == x86_64 ]]
}

# kernel_is_before MAJOR.MINOR
kernel_is_before() {
	local major minor

	IFS=.- read -r major minor _ </proc/sys/kernel/osrelease
	((major * 1000 + minor < ${1%.*} * 1000 + ${1#*.}))
}

# How the function of a system call starts on this kernel.
if on_x86 && ! kernel_is_before 4.17; then
	SYS=__x64_sys_
elif ! on_x86 && ! kernel_is_before 4.19; then
	SYS=__arm64_sys_
else
	SYS=sys_
fi

kernel_has_symbol() {
	grep -q " $1\$" /proc/kallsyms
}

kernel_has_kasan() {
	kernel_has_symbol kasan_report
}

has_two_cpus() {
	file_matches /sys/devices/system/cpu/online '[-,]'
}

# has_feature NAME: one of those in helpers/features.c
has_feature() {
	local result=0

	[[ -d /sys/module/kstrobe ]] || modprobe kstrobe
	"$HELPERS/features" "$1" || result=$?
	((result <= 1)) || abort "cannot tell whether the module has $1"
	return "$result"
}

has_cycles() {
	[[ $(kstrobe record -e cycles -o /dev/null --format folded -- true 2>&1) != *'cannot sample cycles'* ]]
}

# needs NAME...: skips the test unless the machine has each of these.
needs() {
	local name kilobytes

	for name; do
		case $name in
		kprobe | kretprobe | map-hooks) has_feature "$name" || skip no-kprobes ;;
		uprobe) has_feature "$name" || skip no-uprobes ;;
		semaphore) has_feature "$name" || skip no-semaphores ;;
		tracepoint | task-hooks | off-cpu) has_feature "$name" || skip no-tracepoints ;;
		syscall-events) [[ -d /sys/kernel/tracing/events/syscalls ]] || skip no-syscall-events ;;
		namespaces) [[ -e /proc/self/ns/pid ]] || skip no-namespaces ;;
		disks) modprobe -qa loop ext4 crc32c || skip no-disks ;;
		overlayfs) modprobe -q overlay || skip no-overlayfs ;;
		two-cpus) has_two_cpus || skip one-cpu ;;
		cycles) has_cycles || skip no-pmu ;;
		memory)
			read -r _ kilobytes _ </proc/meminfo
			((kilobytes >= 512 << 10)) || skip little-memory
			;;
		*) abort "a test cannot need '$name'" ;;
		esac
	done
}

# needs_workload NAME REASON: a workload is left out if the build lacks its toolchain.
needs_workload() {
	[[ -e $W/$1 ]] || skip "$2"
}

# write_to FILE TEXT
write_to() {
	echo "$2" >"$1"
}

# set_until_end FILE VALUE: for a sysctl or the like, which gets its old value back after the test.
set_until_end() {
	defer write_to "$1" "$(<"$1")"
	write_to "$1" "$2"
}

unmount_if_mounted() {
	! file_matches /proc/mounts " $PWD/$1 " || umount -l "$1"
}

# mount_until_end OPTION... SOURCE NAME: on a new directory of that name. The test may unmount it itself.
mount_until_end() {
	[[ -d ${*: -1} ]] || mkdir "${*: -1}"
	defer unmount_if_mounted "${*: -1}"
	mount "$@"
}

# runs_program PID NAME: whether the process is past its exec, and has loaded libc.
runs_program() {
	file_matches "/proc/$1/comm" "^$2\\n" && file_matches "/proc/$1/maps" 'r-xp[^\n]*/libc'
}

# user_time PID: prints how many hundredths of a second it has spent in user code.
user_time() {
	local fields

	read -r fields <"/proc/$1/stat"
	read -ra fields <<<"${fields##*) }"
	echo "${fields[11]}"
}

# has_worked PID HUNDREDTHS
has_worked() {
	(($(user_time "$1") >= $2))
}

is_asleep() {
	file_matches "/proc/$1/stat" '\) S '
}

# find_child PARENT NAME: sets $pid.
find_child() {
	pid=$(pgrep -x -P "$1" "$2")
}

switch_kprobes_off() {
	set_until_end "$KPROBES_SWITCH" 0
}
