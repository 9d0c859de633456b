# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds a guest's root that has more packages than the usual one.
# A package that is listed as NAME/sid comes from Debian unstable, and goes under /opt/sid with its own libraries.

# build_extras ARCH LIST DIR
build_extras() {
	local packages unstable

	say "fetching the packages of ${2##*/} for $1"
	mapfile -t packages < <(read_list "$2" | sed '\|/sid$|d')
	mapfile -t unstable < <(read_list "$2" | sed -n 's|/sid$||p')
	cp -al "$(rootfs_path "$1")/." "$3"
	rm -f "$3/etc/ld.so.cache"
	debian_open bookworm "$(debian_arch "$1")"
	debian_unpack_closure "$3" "${packages[@]}"
	((${#unstable[@]} == 0)) || debian_unpack_unstable "$(debian_arch "$1")" "${unstable[@]}" "$3/opt/sid"
}

# extras_path ARCH LIST
extras_path() {
	echo "$(rootfs_path "$1")-with-$(read_list "$2" | digest)"
}

extras_fetch() {
	cached "$(extras_path "$@")" build_extras "$@"
}
