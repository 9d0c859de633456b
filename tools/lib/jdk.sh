# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Builds a guest's /usr/lib/jvm: the root's own JDK, and those of other Debian releases.

# adopt_jdks TREE DIR: moves the JDKs of unpacked packages, with the files that they link to.
adopt_jdks() {
	local home link

	for home in "$1"/usr/lib/jvm/java-[0-9][0-9]-openjdk-*; do
		rm -rf "$home"/{jmods,legal,man,docs}
		find "$home" -type l -lname '/*' | while read -r link; do
			[[ ! -f $1$(readlink "$link") ]] ||
				cp --remove-destination "$1$(readlink "$link")" "$link"
		done
		mv "$home" "$2"
	done
}

# Debian 13's JDKs need its C library. Only their launchers are changed, to load that one.
adopt_libraries() {
	local tree=$1 dir=$2 launcher loader home=/usr/lib/jvm/.trixie

	mv "$tree/usr/lib/$(gnu_triplet "$3")" "$dir/.trixie"
	for launcher in "$dir"/java-2[0-9]-*/{bin/*,lib/jspawnhelper}; do
		loader=$(patchelf --print-interpreter "$launcher")
		patchelf --set-interpreter "$home/${loader##*/}" "$launcher"
		patchelf --force-rpath --set-rpath "\$ORIGIN/../lib:$home" "$launcher"
	done
}

build_jdks() {
	local arch=$1 dir=$2

	say "fetching JDK 11, 21 and 25 for $arch"
	mkdir "$dir"/{.old,.new}
	debian_open bullseye "$(debian_arch "$arch")"
	debian_unpack "$dir/.old" openjdk-11-{jdk,jre}-headless
	adopt_jdks "$dir/.old" "$dir"
	debian_open trixie "$(debian_arch "$arch")"
	debian_unpack "$dir/.new" openjdk-{21,25}-{jdk,jre}-headless libc6 libgcc-s1 libstdc++6 zlib1g
	adopt_jdks "$dir/.new" "$dir"
	adopt_libraries "$dir/.new" "$dir" "$arch"
	rm -r "$dir"/{.old,.new}
	cp -al "$(rootfs_path "$arch")"/usr/lib/jvm/java-17-openjdk-* "$dir"
}

jdks_path() {
	echo "$(rootfs_path "$1")-jdks-$(read_list "$TOP/tools/lib/jdk.sh" | digest)"
}

jdks_fetch() {
	cached "$(jdks_path "$1")" build_jdks "$1"
}
