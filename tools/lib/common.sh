# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Paths, messages and architecture names that every tool shares.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${KSTROBE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kstrobe}
export TOP CACHE
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

# die STATUS MESSAGE...
die() {
	say "${@:2}"
	exit "$1"
}

debian_arch() {
	case $1 in
	x86_64) echo amd64 ;;
	*) echo "$1" ;;
	esac
}

gnu_triplet() {
	case $1 in
	x86_64) echo x86_64-linux-gnu ;;
	arm64) echo aarch64-linux-gnu ;;
	armhf) echo arm-linux-gnueabihf ;;
	i386) echo i686-linux-gnu ;;
	esac
}

# Prints a list file without its comments and blank lines.
read_list() {
	sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$@"
}

# Prints nothing outside a git checkout.
describe_checkout() {
	git -C "$TOP" describe --always --dirty 2>/dev/null || true
}

digest() {
	sha256sum | cut -c1-12
}

# with_lock FILE COMMAND...: runs the command in a subshell, one at a time per file.
with_lock() {
	mkdir -p "${1%/*}"
	(
		flock 9
		"${@:2}"
	) 9>"$1"
}

# cached DIR COMMAND...: unless DIR exists, has "COMMAND... DIR.new" fill it.
# DIR appears only when it is complete, so an interrupted run leaves no trap.
cached() {
	[[ -d $1 ]] || with_lock "$1.lock" fill_cache "$@"
}

fill_cache() {
	[[ ! -d $1 ]] || return 0
	rm -rf "$1.new"
	mkdir -p "$1.new"
	"${@:2}" "$1.new"
	mv "$1.new" "$1"
}
