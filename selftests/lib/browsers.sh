# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the tests that look at the page and the SVG file in both browsers.
. "${BASH_SOURCE[0]%/*}/profiles.sh"

BROWSERS=(chromium firefox)

# write_scene NAME: writes that capture of helpers/scenes.py, and its page and SVG file.
write_scene() {
	"$HELPERS/scenes.py" "$1" >"./$1"
	succeed kstrobe report "$1" -o "$1.html" -o "$1.svg"
}

# expect_steps BROWSER [--dark] FILE|URL: the steps of helpers/browser.py on the input all go as they expect.
expect_steps() {
	KSTROBE_BROWSER=$1 run "$HELPERS/browser.py" "${@:2}"
	[[ $status == 0 && ! -s output ]] || fail "in $1: $(<output)"
}

# in_each_browser [--dark] FILE|URL: likewise.
in_each_browser() {
	local browser

	cat >steps
	for browser in "${BROWSERS[@]}"; do
		expect_steps "$browser" "$@" <steps
	done
}
