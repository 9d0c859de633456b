# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds one of the rig's kernels from Debian's source, with only the options that it names.

SOURCE_PACKAGE=linux-source-6.1

# The selected kernel's options. "# ARCH only" holds up to the next such line, or the file's end.
source_config() {
	local name

	for name in kernel base ${KERNEL_FLAVOUR//,/ }; do
		awk -v arch="$KERNEL_ARCH" '/^# .* only$/ { other = $0 != "# " arch " only" }
			/^CONFIG_/ && !other' "$TOP/tools/guest/$name.config"
	done
}

fetch_source() {
	say "fetching Debian's $SOURCE_PACKAGE"
	mkdir "$1/package"
	debian_open bookworm "$(dpkg --print-architecture)"
	debian_unpack "$1/package" $SOURCE_PACKAGE
	tar -x -f "$1/package/usr/src/$SOURCE_PACKAGE.tar.xz" -C "$1" --strip-components 1
	rm -r "$1/package"
}

source_make() {
	env -u MAKEFLAGS -u MAKELEVEL make -s -j"$(nproc)" -C "$CACHE/$SOURCE_PACKAGE" O="$1/build" \
		ARCH="$KERNEL_ARCH" CROSS_COMPILE="$(gnu_triplet "$KERNEL_ARCH")-" "${@:2}" >&2
}

source_build() {
	local dir=$1 image=arch/x86/boot/bzImage missing

	[[ $KERNEL_ARCH == x86_64 ]] || image=arch/arm64/boot/Image
	"$TOP/tools/setup" kernel
	cached "$CACHE/$SOURCE_PACKAGE" fetch_source
	say "building the $KERNEL_NAME kernel, which takes some minutes"
	source_config >"$dir/options"
	source_make "$dir" KCONFIG_ALLCONFIG="$dir/options" allnoconfig
	missing=$(grep -vxFf "$dir/build/.config" "$dir/options" | grep -v '=n$' | xargs || true)
	[[ -z $missing ]] || die 1 "the $KERNEL_NAME kernel does not take $missing"
	source_make "$dir" "${image##*/}" modules
	mkdir -p "$dir/lib/modules/$(<"$dir/build/include/config/kernel.release")"
	source_make "$dir" DEPMOD=true INSTALL_MOD_PATH="$dir" modules_install
	ln -s "build/$image" "$dir/image"
}
