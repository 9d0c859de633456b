# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the KERNEL_* variables are the result
# Selects a kernel, from Debian, its source or a build tree, and lays it out in the cache:
#
#	$KERNEL_DIR/image	what QEMU boots
#	$KERNEL_DIR/build	what modules build against
#	$KERNEL_DIR/lib/modules	its own modules

. "$LIB/source.sh"
. "$LIB/toolchain.sh"

kernel_names() {
	read_list "$TOP/tools/kernels" | awk '{ print $1 }'
}

kernel_select_stock() {
	local row

	row=$(read_list "$TOP/tools/kernels" | awk -v name="$1" '$1 == name')
	[[ $row ]] || die 2 "no kernel is named '$1'; the names are $(kernel_names | xargs)"
	read -r KERNEL_NAME KERNEL_ARCH KERNEL_DEBIAN KERNEL_FLAVOUR KERNEL_CPU KERNEL_MEM <<<"$row"
	KERNEL_DIR=$CACHE/kernel/$KERNEL_NAME
	KERNEL_TREE=
	[[ $KERNEL_DEBIAN != source ]] || KERNEL_DIR+=-$(source_config | digest)
}

# missing_options CONFIG ARCH: prints what the fragment asks for and CONFIG lacks.
missing_options() {
	awk -F= -v arch="$2" '
		FILENAME == ARGV[1] { if ($2 ~ /^[ym]$/) set[$1] = 1; else unset[$0] = 1; next }
		/^# / { newer = /can be left out$/ }
		/^# .* only$/ { other = $0 != "# " arch " only" }
		/^CONFIG_/ && !other && (newer ? ("# " $1 " is not set") in unset : !($1 in set)) { print $1 }
	' "$1" "$TOP/tools/guest/kernel.config"
}

kernel_select_tree() {
	local missing

	[[ -f $1/.config ]] || die 125 "$1 has no .config; give the kernel's build directory"
	KERNEL_TREE=$(realpath "$1")
	if grep -qx CONFIG_X86_64=y "$1/.config"; then
		KERNEL_ARCH=x86_64 KERNEL_IMAGE=arch/x86/boot/bzImage
	elif grep -qx CONFIG_ARM64=y "$1/.config"; then
		KERNEL_ARCH=arm64 KERNEL_IMAGE=arch/arm64/boot/Image
	else
		die 125 "$1 is configured for neither x86_64 nor arm64"
	fi
	missing=$(missing_options "$1/.config" "$KERNEL_ARCH" | xargs)
	[[ -z $missing ]] ||
		die 125 "$1/.config lacks $missing; merge $TOP/tools/guest/kernel.config into it"
	[[ -f $1/$KERNEL_IMAGE && -f $1/Module.symvers ]] ||
		die 125 "$1 lacks $KERNEL_IMAGE or Module.symvers; build the kernel and its modules"
	KERNEL_NAME=tree-$(digest <<<"$KERNEL_TREE")
	KERNEL_DIR=$CACHE/kernel/$KERNEL_NAME
	KERNEL_CPU=max KERNEL_MEM=2048 KERNEL_DEBIAN=''
}

# kernel_select NAME-OR-DIRECTORY: sets KERNEL_OPTION to what tools/vm takes for it.
kernel_select() {
	if [[ $1 == */* ]]; then
		kernel_select_tree "$1"
		KERNEL_OPTION=--kernel-build=$KERNEL_TREE
	else
		kernel_select_stock "$1"
		KERNEL_OPTION=-k=$1
	fi
}

# Debian's headers name their own absolute place, and need the host's kbuild tools.
fetch_stock() {
	local dir=$1 image headers common kbuild parts release

	say "fetching Debian's $KERNEL_NAME kernel"
	debian_open "$KERNEL_DEBIAN" "$(debian_arch "$KERNEL_ARCH")"
	image=$(debian_dependency "linux-image-$KERNEL_FLAVOUR" '^linux-image-')
	headers=$(debian_dependency "linux-headers-$KERNEL_FLAVOUR" '^linux-headers-')
	common=$(debian_dependency "$headers" '-common')
	kbuild=$(debian_dependency "$headers" '^linux-kbuild-')
	release=${image#linux-image-}
	# Since Linux 7, the image's package only depends on its parts.
	mapfile -t parts < <(apt-cache pkgnames linux- |
		grep -xF "$(printf 'linux-%s\n' {base,binary,modules}"-$release")")
	mkdir -p "$dir/usr/lib"
	ln -s usr/lib "$dir/lib"
	debian_unpack "$dir" "$image" "$headers" "$common" "${parts[@]}"
	debian_open "$KERNEL_DEBIAN" "$(dpkg --print-architecture)"
	debian_unpack "$dir" "$kbuild"
	toolchain_adopt "$dir"/usr/lib/linux-kbuild-*

	sed -i "s|/usr/src/|$KERNEL_DIR/usr/src/|g" "$dir/usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" "$dir/build"
	ln -sr "$(find "$dir"/{boot,usr/lib/modules} -maxdepth 2 -type f -name 'vmlinuz*' 2>/dev/null)" \
		"$dir/image"
}

install_tree() {
	ln -s "$KERNEL_TREE" "$1/build"
	ln -s "$KERNEL_TREE/$KERNEL_IMAGE" "$1/image"
	mkdir -p "$1/lib/modules/$(<"$KERNEL_TREE/include/config/kernel.release")"
	make -s -C "$KERNEL_TREE" ARCH="$KERNEL_ARCH" DEPMOD=true INSTALL_MOD_PATH="$1" \
		CROSS_COMPILE="$(gnu_triplet "$KERNEL_ARCH")-" CONFIG_MODULE_SIG_ALL= modules_install >&2
}

kernel_fetch() {
	if [[ $KERNEL_TREE ]]; then
		if [[ -d $KERNEL_DIR && $(find "$KERNEL_TREE" -newer "$KERNEL_DIR" \
			\( -name '*.ko' -o -name vmlinux \) -print -quit) ]]; then
			rm -rf "$KERNEL_DIR"
		fi
		cached "$KERNEL_DIR" install_tree
	elif [[ $KERNEL_DEBIAN == source ]]; then
		cached "$KERNEL_DIR" source_build
	else
		toolchain_fetch
		cached "$KERNEL_DIR" fetch_stock
	fi
}

kernel_release() {
	basename "$KERNEL_DIR"/lib/modules/*
}

# kernel_index_modules OURS.KO...: lets the guest's modprobe find every module.
# Our entries end up as links to the copies that each run brings along.
kernel_index_modules() {
	local extra module missing=

	extra=$KERNEL_DIR/lib/modules/$(kernel_release)/extra
	for module; do
		[[ -L $extra/${module##*/} ]] || missing=1
	done
	[[ $missing ]] || return 0
	rm -rf "$extra"
	install -D -m 644 -t "$extra" "$@"
	depmod -b "$KERNEL_DIR" "$(kernel_release)"
	for module; do
		ln -sf "/run/job/${module##*/}" "$extra"
	done
}
