# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds the guests' Debian root, which is also the sysroot for their programs.

# unpack_root ARCH ROOT PACKAGE...: a Debian 12 of these packages and all that they need.
unpack_root() {
	local root=$2 dir

	for dir in bin sbin lib lib64; do
		mkdir -p "$root/usr/$dir"
		ln -s "usr/$dir" "$root/$dir"
	done
	debian_open bookworm "$(debian_arch "$1")"
	debian_unpack_closure "$root" "${@:3}"
	cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
	cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
	ln -s mawk "$root/usr/bin/awk"
	ln -s gcc "$root/usr/bin/cc"
}

# Makes a root fit to link against, and to run from a read-only share.
settle_root() {
	local root=$1 link

	# A linker on the host must not follow a link out of the sysroot.
	find "$root/usr/lib" "$root/usr/lib64" -maxdepth 2 -type l -lname '/*' |
		while read -r link; do
			ln -sfn "$(realpath -sm --relative-to="$(realpath "${link%/*}")" \
				"$(realpath "$root")$(readlink "$link")")" "$link"
		done

	# The root is read-only, and compiling at each start is slow under emulation.
	if [[ -x /usr/bin/python3.11 ]]; then
		/usr/bin/python3.11 -m compileall -qq -s "$root" -p / "$root/usr/lib/python3.11"
	fi
}

# Does the rest of the little that the packages' install scripts would have done.
configure_root() {
	local root=$1 java tool

	mkdir -p "$root"/{dev,proc,sys,run,tmp,root,mnt,share,var/tmp,usr/local,usr/lib/modules}
	echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
	ln -s ../proc/self/mounts "$root/etc/mtab"
	ln -s which.debianutils "$root/usr/bin/which"
	java=$(cd "$root" && echo usr/lib/jvm/java-17-openjdk-*)
	for tool in java javac jstack; do
		ln -s "/$java/bin/$tool" "$root/usr/bin/$tool"
	done
	settle_root "$root"
}

# link_compat_libraries ROOT ARCH LIBRARY-DIRECTORY LOADER: lets the programs of a 32-bit root run outside it.
link_compat_libraries() {
	ln -s "/run/compat/$2/usr/lib/$3" "$1/usr/lib/$3"
	ln -s "$3/$4" "$1/usr/lib/$4"
}

build_root() {
	local arch=$1 root=$2 packages

	say "fetching a Debian root for $arch"
	mapfile -t packages < <(read_list "$TOP/tools/guest/packages")
	unpack_root "$arch" "$root" "${packages[@]}"
	configure_root "$root"
	if [[ $arch == x86_64 ]]; then
		link_compat_libraries "$root" i386 i386-linux-gnu ld-linux.so.2
	else
		link_compat_libraries "$root" armhf arm-linux-gnueabihf ld-linux-armhf.so.3
		link_compat_libraries "$root" armel arm-linux-gnueabi ld-linux.so.3
	fi
}

# rootfs_path ARCH: named for its recipe, so that a change to it takes effect.
rootfs_path() {
	echo "$CACHE/root/$1-$(read_list "$TOP"/tools/{guest/packages,lib/rootfs.sh} | digest)"
}

rootfs_fetch() {
	cached "$(rootfs_path "$1")" build_root "$1"
}
