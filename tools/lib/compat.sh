# shellcheck shell=bash
# Builds the Debian roots of the 32-bit machines that a guest's kernel can run too.

# compat_arches ARCH: prints Debian's names for them.
compat_arches() {
	case $1 in
	x86_64) echo i386 ;;
	arm64) echo armhf armel ;;
	esac
}

# build_compat ARCH DIR
build_compat() {
	local arch packages

	mapfile -t packages < <(read_list "$TOP/tools/guest/compat-packages")
	for arch in $(compat_arches "$1"); do
		say "fetching a Debian root for $arch"
		unpack_root "$arch" "$2/$arch" "${packages[@]}"
		mkdir -p "$2/$arch"/{dev,proc,run,tmp}
		settle_root "$2/$arch"
	done
}

# compat_path ARCH: has a directory for each root.
compat_path() {
	echo "$CACHE/root/compat-$1-$(read_list "$TOP"/tools/{guest/compat-packages,lib/compat.sh} | digest)"
}

compat_fetch() {
	cached "$(compat_path "$1")" build_compat "$1"
}
