#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The SVG flame graph and the HTML page, in a browser.
. "${0%/*}/../lib/profiles.sh"

TOTAL="show \$('#total').textContent"
MATCHED="show \$('#matched').textContent"

write_graph() {
	write_capture capture --title HOSTILE 'cpu-clock app|main|parse|parse_more samples=25' \
		'cpu-clock app|main|render|k:fault samples=50 tid=11' 'cpu-clock HOSTILE|HOSTILE samples=25 end=5 tid=12'
	succeed kstrobe report capture -o out.svg -o out.html
}

# svg_rect NAME: prints an expression for the rectangle of that frame.
svg_rect() {
	echo "named('#frames g', '$1 (').children[1]"
}

svg_width() {
	echo "show getComputedStyle($(svg_rect "$1").parentNode).display === 'none' ? 'hidden' : $(svg_rect "$1").getAttribute('width')"
}

test_the_graph_is_well_formed_whatever_the_names() {
	write_graph
	expect xmllint --noout out.svg
	succeed kstrobe report /dev/null -o empty.svg
	expect xmllint --noout empty.svg
}

test_the_graph_can_be_zoomed_searched_and_reset() {
	write_graph
	expect_output "24.5%\\n98%\\n98%\\nhidden\\n25 matched (25.0%)\\n49%\\n0\\n$HOSTILE_AS_SHOWN" browse out.svg \
		"$(svg_width parse)" "click $(svg_rect parse)" "$(svg_width parse)" "$(svg_width main)" "$(svg_width render)" \
		'key /' 'type ^parse' "$MATCHED" 'key Escape' "$(svg_width render)" "show all('.match').length" \
		'show document.title'
}

test_the_graph_and_the_page_have_the_same_colours() {
	local name colour

	write_graph
	for name in parse render fault; do
		colour=$(grep -E "<title>$name(_\\[k\\])? " out.svg | grep -oE 'hsl\([0-9,%]+\)')
		expect grep -qF "\"$name.so\",$([[ $name == fault ]] && echo 2 || echo 0),\"$colour\"" out.html
	done
}

test_each_control_of_the_page_changes_what_is_shown() {
	local expected=(
		'650 samples' '62,31' '76.9%76.9%parse' "story $HOSTILE_AS_SHOWN"
		'100,75,0'
		'500 samples matched (76.9%)' 1 1
		'77,46'
		'200 samples' '600 samples'
		'249 samples from 3 s to 4 s'
		'4 calls'
	)

	write_story story
	succeed kstrobe report story -o out.html
	expect_output "$(printf '%s\n' "${expected[@]}")" browse out.html \
		"$TOTAL" "show [share('web'), share('worker')]" "show \$('tbody tr').textContent" 'show document.title' \
		"click frame('serve')" "show [share('serve'), share('parse'), share('work')]" \
		"click \$('tbody tr')" "$MATCHED" "show all('.match').length" "show all('tbody tr').length" 'key Escape' \
		'key i' "show [share('parse'), share('serve')]" 'key i' \
		"show pick('#thread', 'worker (11)')" "show pick('#thread', 'web (10)')" "click \$('#reset')" \
		"drag 0.2995 0.397 \$('#timeline')" "$TOTAL" \
		'key Escape' "show pick('#event', 'uretprobe')"
}

test_folded_stacks_and_nothing_at_all_make_a_page_too() {
	printf 'a;b 3\nc;d 1\n' >in.folded
	succeed kstrobe report in.folded -o out.html
	succeed kstrobe report /dev/null -o empty.html
	expect_output '75\ntrue\n1 sample\nThere are no samples here.' browse out.html \
		"show share('b')" "show \$('#timeline').hidden" "show pick('#thread', 'c')" \
		"open file://$PWD/empty.html" "show \$('#graph').textContent"
}

run_tests
