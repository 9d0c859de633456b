# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fetches and unpacks Debian packages of any suite and architecture, without
# root and without touching the host's apt state.

debian_mirror() {
	local mirror=${KSTROBE_MIRROR:-}

	# shellcheck disable=SC2016 # apt expands these
	[[ $mirror ]] || mirror=$(APT_CONFIG='' apt-get indextargets --no-release-info \
		--format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk '!found && $2 == "main" && $1 ~ /^(bullseye|bookworm|trixie|(old)*stable)$/ {
			print $3; found = 1 }')
	[[ $mirror ]] || die 1 "apt names no Debian mirror; set KSTROBE_MIRROR to one"
	echo "$mirror"
}

# debian_open SUITE DEBIAN_ARCH: points apt, in this shell, at fresh package lists.
debian_open() {
	local mirror

	mirror=$(debian_mirror)
	APT_DIR=$CACHE/apt/$1-$2
	export APT_CONFIG=$APT_DIR/apt.conf
	mkdir -p "$APT_DIR"/{lists/partial,cache/archives/partial,empty}
	exec 8>"$APT_DIR/lock"
	flock 8
	: >"$APT_DIR/status"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" \
		>"$APT_DIR/sources.list"
	cat >"$APT_CONFIG" <<-EOF
		APT::Architecture "$2";
		APT::Architectures { "$2"; };
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$APT_DIR/cache";
		Dir::State::lists "$APT_DIR/lists";
		Dir::State::status "$APT_DIR/status";
		Dir::State::extended_states "$APT_DIR/extended_states";
		Dir::Etc::sourcelist "$APT_DIR/sources.list";
		Dir::Etc::sourceparts "$APT_DIR/empty";
		Dir::Etc::preferencesparts "$APT_DIR/empty";
		Dir::Etc::parts "$APT_DIR/empty";
	EOF
	# The host's hooks must not run, but its proxy, its certificates and its rule on old package lists still apply.
	APT_CONFIG='' apt-config dump | grep -E '^Acquire::(https?::|Check-Valid-Until )' >>"$APT_CONFIG" || true
	apt-get -qq --error-on=any update >&2
}

# debian_dependency PACKAGE REGEX: prints the first dependency that matches.
debian_dependency() {
	apt-cache depends "$1" |
		awk -v want="$2" '!found && $1 == "Depends:" && $2 ~ want { print $2; found = 1 }
			END { exit !found }'
}

unpack_archives() {
	local deb

	for deb in "$APT_DIR"/cache/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --no-same-owner --keep-directory-symlink -C "$1"
		rm "$deb"
	done
}

# debian_unpack DIR PACKAGE...: just these packages.
debian_unpack() {
	rm -f "$APT_DIR"/cache/archives/*.deb
	(cd "$APT_DIR/cache/archives" && apt-get -qq download "${@:2}" >&2)
	unpack_archives "$1"
}

# debian_unpack_closure DIR PACKAGE...: these packages and all that they need.
debian_unpack_closure() {
	rm -f "$APT_DIR"/cache/archives/*.deb
	apt-get -qq --download-only install "${@:2}" >&2
	unpack_archives "$1"
}

# debian_unpack_unstable DEBIAN_ARCH PACKAGE... DIR: these packages of Debian unstable, and all that they need.
# Each program gets a script in DIR/wrappers, which runs it with that release's libraries.
debian_unpack_unstable() {
	local dir=${*: -1} program loader

	debian_open sid "$1"
	mkdir -p "$dir/wrappers"
	debian_unpack_closure "$dir" "${@:2:$#-2}"
	loader=$(cd "$dir" && echo usr/lib/*-linux-gnu/ld-linux-*)
	find "$dir"/usr/{bin,lib} -maxdepth 2 -type f -perm -u+x ! -name '*.so*' | while read -r program; do
		install /dev/stdin "$dir/wrappers/${program##*/}" <<-EOF
			#!/bin/sh
			top=\${0%/wrappers/*}
			exec "\$top/$loader" --library-path "\$top/${loader%/*}" "\$top${program#"$dir"}" "\$@"
		EOF
	done
}
