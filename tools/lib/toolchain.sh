# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian 13's kernels need its compiler. That is unpacked in the cache, with its own C library.

TOOLCHAIN=$CACHE/toolchain-trixie

needs_toolchain() {
	[[ $KERNEL_DEBIAN == trixie* ]]
}

# The selected kernel's CROSS_COMPILE.
toolchain_prefix() {
	! needs_toolchain || printf '%s/usr/bin/' "$TOOLCHAIN"
	echo "$(gnu_triplet "$KERNEL_ARCH")-"
}

# toolchain_adopt DIR...: has the programs there load the toolchain's libraries.
toolchain_adopt() {
	local program loader libraries

	needs_toolchain || return 0
	libraries=$TOOLCHAIN/usr/lib/$(gcc -print-multiarch)
	find "$@" -type f -perm -u+x ! -name '*.so*' | while read -r program; do
		loader=$(patchelf --print-interpreter "$program" 2>/dev/null) || continue
		patchelf --set-interpreter "$libraries/${loader##*/}" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done
}

build_toolchain() {
	local triplet

	say "fetching Debian 13's compilers"
	debian_open trixie "$(dpkg --print-architecture)"
	debian_unpack_closure "$1" gcc-{x86-64,aarch64}-linux-gnu libelf1t64 libdw1t64 libssl3t64 libxxhash0
	toolchain_adopt "$1"/usr/{bin,libexec}
	# A native compiler looks for these on the path, where it would find the host's.
	triplet=$(gcc -print-multiarch)
	ln -sr "$1/usr/bin/$triplet-as" "$(echo "$1/usr/libexec/gcc/$triplet"/*)/as"
}

toolchain_fetch() {
	! needs_toolchain || cached "$TOOLCHAIN" build_toolchain
}
