# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs the commands of the manual's pages, and checks what they find. Source this after tap.sh.

# follow PAGE [HEADING]: types its commands, and leaves what they printed in "output".
# helpers/stand_in.sh plays the programs that the rig lacks.
follow() {
	local name

	mkdir -p stand-ins
	for name in sudo systemd-run systemctl ssh scp; do
		install "$HELPERS/stand_in.sh" "stand-ins/$name"
	done
	PATH=$PWD/stand-ins:$PATH succeed "$HELPERS/follow.py" "$@"
	[[ -z ${KSTROBE_TRANSCRIPT:-} ]] || note "$(<output)"
}

# expect_finding COMMAND PATTERN: what the command printed matches. The command is a pattern too.
expect_finding() {
	local transcript

	read_file transcript output
	matches "$transcript" "[$] $1[^\\n]*\\n(.*)" || abort "the page has no command /$1/"
	expect_match "${BASH_REMATCH[-1]%%$'\n$ '*}" "$2"
}
