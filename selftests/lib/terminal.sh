# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs a program on a terminal of 80 by 24, in tmux. Source this after tap.sh.

terminal() {
	LANG=C.UTF-8 tmux -S tmux.socket -f /dev/null "$@"
}

terminal_is_closed() {
	! terminal ls >/dev/null 2>&1
}

terminal_kill() {
	terminal kill-server 2>/dev/null || true
}

# terminal_open COMMAND...
terminal_open() {
	defer terminal_kill
	rm -f status
	# shellcheck disable=SC2016 # it is for the terminal's shell
	terminal new -d -x 80 -y 24 bash -c '"$@"; echo $? >status' bash "$@"
}

terminal_shows() {
	terminal capture-pane -p >screen && file_matches screen "$1"
}

# expect_screen PATTERN [KEY]...: sends the keys, as tmux names them, and waits for the screen to
# match. It leaves the screen's text in the file "screen".
expect_screen() {
	local deadline=$((SECONDS + PATIENCE))

	(($# == 1)) || terminal send "${@:2}"
	until terminal_shows "$1"; do
		[[ ! -e status && $SECONDS -lt $deadline ]] ||
			abort "after '${*:2}', /$1/ does not match the screen:"$'\n'"$(<screen)"
		pause 0.1
	done
}

# terminal_close KEY...: sends the last keys, and sets $status to the program's.
terminal_close() {
	terminal send "$@"
	await test -s status
	# shellcheck disable=SC2034 # for expect_status
	status=$(<status)
	terminal_kill
	await terminal_is_closed
}
