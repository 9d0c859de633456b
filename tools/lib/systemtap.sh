# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds the module by which SystemTap takes part in selftests/bench/peers.py.

STAP_MODULE=stap_stacks.ko
# Debian 12's own SystemTap cannot build for its kernel any more, since an update changed task_work_cancel().
STAP_UNSTABLE=$CACHE/systemtap-sid

# systemtap_build DIR STAP ARGUMENTS [OPTION]...: ARGUMENTS are stap's, one on each line. Leaves the module in DIR.
systemtap_build() {
	local arguments

	say "building SystemTap's module"
	mapfile -t arguments <<<"$3"
	(cd "$1" && env -u MAKEFLAGS -u MAKELEVEL "$2" -p4 -m "${STAP_MODULE%.ko}" "${@:4}" "${arguments[@]}" >/dev/null)
}

# systemtap_cross_build KERNEL ROOT SHARE ARGUMENTS: leaves it among SHARE's workloads, which the guest has in /tmp.
systemtap_cross_build() {
	local sysroot file data=$STAP_UNSTABLE/usr/share/systemtap

	kernel_select_stock "$1"
	cached "$STAP_UNSTABLE" debian_unpack_unstable "$(dpkg --print-architecture)" systemtap
	sysroot=$(guest_build_dir "$1")/stap-root
	rm -rf "$sysroot"
	sed -n 's/^-d//p' <<<"$4" | while read -r file; do
		install -D "$([[ $file == /tmp/* ]] && echo "$3${file#/tmp}" || echo "$2$file")" "$sysroot$file" || exit
	done || return
	SYSTEMTAP_DIR=$STAP_UNSTABLE/cache SYSTEMTAP_RUNTIME=$data/runtime SYSTEMTAP_TAPSET=$data/tapset \
		systemtap_build "$3/workloads" "$STAP_UNSTABLE/wrappers/stap" "$4" -a "$KERNEL_ARCH" -B "CROSS_COMPILE=$(toolchain_prefix)" \
		-B CONFIG_DEBUG_INFO_BTF_MODULES= -r "$KERNEL_DIR/build" --sysroot="$sysroot"
}
