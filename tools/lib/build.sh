# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds the checkout for a guest, under build/guest/.

guest_build_dir() {
	echo "$TOP/build/guest/$1"
}

# Flags from a make that called us are for its own build, not for these.
host_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS -u LDFLAGS GO_CACHE="$TOP/build/go-cache" \
		make -s -j"$(nproc)" -C "$TOP" "$@" >&2
}

# guest_make ARCH MAKE-ARGUMENT...: runs the top Makefile with the guest's toolchain.
guest_make() {
	local dir

	dir=$(guest_build_dir "$1")
	with_lock "$dir/lock" host_make O="$dir" ARCH="$1" CROSS_COMPILE="$(gnu_triplet "$1")-" \
		SYSROOT="$(rootfs_path "$1")" SYSROOT_32="$(compat_path "$1")/$(compat_arches "$1" | cut -d ' ' -f 1)" "${@:2}"
}

# Leaves the command in $(guest_build_dir ARCH)/stage/usr/local.
build_userspace() {
	guest_make "$1" DESTDIR="$(guest_build_dir "$1")/stage" PREFIX=/usr/local install-user
}

# Your own tree may need your own compiler.
module_compiler() {
	if [[ $KERNEL_TREE && ${KCC:-} ]]; then echo "$KCC"; else echo "$(toolchain_prefix)gcc"; fi
}

# Leaves the modules in $(guest_build_dir $KERNEL_NAME). Arguments go to make.
# shellcheck disable=SC2120
make_module() {
	guest_make "$KERNEL_ARCH" O="$(guest_build_dir "$KERNEL_NAME")" KDIR="$KERNEL_DIR/build" \
		CROSS_COMPILE="$(toolchain_prefix)" KCC="$(module_compiler)" \
		CONFIG_DEBUG_INFO_BTF_MODULES= "$@" module
}

# Of all that a module is made from.
module_digest() {
	{
		"$(module_compiler)" --version
		cat "$KERNEL_DIR"/build/{.config,Module.symvers,include/generated/utsrelease.h}
		cd "$TOP" && find Kbuild Makefile VERSION include/{probe,probetest,uapi,unwind} kmod tools/lib/build.sh \
			-type f -print0 | sort -z | xargs -0 sha256sum
	} | digest
}

# shellcheck disable=SC2119 # make_module takes further arguments
keep_module() {
	make_module
	cp "$(guest_build_dir "$KERNEL_NAME")"/*.ko "$1"
	find "${1%/*}" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -r {} +
}

# Likewise, but a build of the same sources in any checkout will do. A tree's headers may change
# at any time, so that is always left to make.
# shellcheck disable=SC2119
build_module() {
	local kept dir

	if [[ $KERNEL_TREE ]]; then
		make_module
		return
	fi
	kept=$CACHE/module/$KERNEL_NAME-$(module_digest) dir=$(guest_build_dir "$KERNEL_NAME")
	cached "$kept" keep_module
	install -C -D -m 644 -t "$dir" "$kept"/*.ko
}

# Leaves it in $(guest_build_dir $KERNEL_NAME)/bundle, with the module that is there already.
build_bundle() {
	guest_make "$KERNEL_ARCH" O="$(guest_build_dir "$KERNEL_NAME")" --old-file module bundle 2>&1 |
		sed '/^The bundle is in/d' >&2
}
