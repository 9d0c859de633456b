#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The SVG flame graph and the HTML page, in Chromium and in Firefox.
. "${0%/*}/../lib/browsers.sh"

write_story_page() {
	write_story story
	succeed kstrobe report story -o story.html -o story.svg
}

test_the_graph_is_well_formed_whatever_the_names_and_the_size() {
	write_story_page
	succeed kstrobe report /dev/null -o empty.svg
	write_capture deep --length 100 'cpu-clock app|main samples=25000 new_frames=200'
	succeed kstrobe report deep -o deep.svg
	expect_between 10000001 "$(stat -c %s deep.svg)" 20000000
	expect xmllint --noout story.svg empty.svg deep.svg
}

test_the_picture_and_the_page_have_the_same_colours() {
	local name colour

	write_story_page
	for name in parse serve vfs_read; do
		colour=$(grep -m 1 -E "<title>$name(_\\[k\\])? " story.svg | grep -oE 'hsl\([0-9,%]+\)')
		echo "expect frame('$name').style.getPropertyValue('--colour') => $colour"
	done | expect_steps chromium story.html
}

# search_steps FILE
search_steps() {
	cat <<-EOF
		open $1
		key /
		type ^tcp_sendmsg$
		expect text('#matched') => 100 samples matched (0.1%)
		open $1#search=other
		expect [text('#matched'), text('#advice')] => 0 samples matched (0.0%),Case matters; start with (?i) to ignore it.
		open $1#search=(?i)other
		expect text('#matched') => 900 samples matched (0.9%)
	EOF
}

test_the_figures_follow_each_control() {
	write_story_page
	succeed kstrobe report story --comm worker --match parse -o some.html -o some.svg
	printf 'app;wide 100000\napp;Other 900\n' >narrow
	printf 'app;f%d;tcp_sendmsg_[k] 1\n' {1..100} >>narrow
	succeed kstrobe report narrow -o narrow.svg -o narrow.html
	succeed kstrobe report /dev/null -o empty.html -o empty.svg
	expect_file_lacks narrow.svg '<title>tcp_sendmsg'

	printf '%s\n' "$HOSTILE_AS_SHOWN" >hostile
	in_each_browser story.html <<-EOF
		expect document.title => story $(<hostile)
		expect [text('#total'), share('web'), share('worker')] => 650 samples,62,31
		expect rows('#functions', 2) => 76.9% 76.9% parse; 15.4% 15.4% vfs_read

		# The table, the search and the footer follow the zoom.
		click frame('serve')
		expect [share('serve'), share('parse'), share('work'), text('#zoomed')] => 100,75,0,In the zoom: 400 samples (61.5%)
		expect rows('#functions', 2) => 75.0% 75.0% parse; 25.0% 25.0% vfs_read
		hover frame('parse')
		expect text('#details') => 300 samples, 46.2% (75.0% of the zoom):  parse  in parse.so
		key /
		type parse
		expect [text('#matched'), all('.match').length, all('#functions tbody tr').length] => 300 samples matched (75.0% of those),1,1
		click \$('#reset')
		key i
		expect [share('parse'), share('serve')] => 77,46
		key i

		# So do the list of processes and the footer for a range.
		drag 0.2995 0.397 \$('#timeline')
		expect text('#total') => 249 samples from 3 s to 4 s
		expect all('#thread optgroup:first-of-type option')[0].textContent => web (10)  98.0%
		expect named('#thread option', 'worker').textContent => worker (11)  80.3%
		hover frame('web')
		expect [pick('#thread', 'worker (11)'), /^\d/.test(text('#details')) && text('#details').includes('web')] => 200 samples from 3 s to 4 s,false
		click \$('#reset')
		expect pick('#event', 'uretprobe') => 4 calls

		open some.html
		expect text('#title').split(' (from story ')[0] => Only comm worker, stacks with parse
		open some.svg
		expect text('#title').split(' (from story ')[0] => Only comm worker, stacks with parse
		open story.svg
		expect [document.title, text('#facts')] => story $(<hostile),7 of 661 samples were lost

		# A search counts the frames that are too narrow to draw, and has one rule for suffixes and for case.
		$(search_steps narrow.svg)
		$(search_steps narrow.html)
		expect [\$('#time').hidden, pick('#thread', 'app')] => true,101,000 samples
		open empty.html
		expect text('.frames') => There are no samples here.
		open empty.svg
		expect text('.frames') => There are no samples here.
	EOF
}

# expect_same_totals BROWSER SEED CAPTURE EVENT
expect_same_totals() {
	KSTROBE_BROWSER=$1 succeed "$HELPERS/same_totals.py" "${@:2}"
	expect_prints '^40 views, [123][0-9] with matches\n$'
}

test_the_page_the_graph_and_report_agree_on_random_views() {
	"$HELPERS/scenes.py" jungle >./jungle
	expect_same_totals chromium 1 "$SAMPLES/format-2.kstrobe" wall-clock
	expect_same_totals firefox 2 jungle cpu-clock
}

long_test_they_agree_on_many_more() {
	local browser seed=10

	"$HELPERS/scenes.py" jungle >./jungle
	for browser in "${BROWSERS[@]}" "${BROWSERS[@]}"; do
		expect_same_totals "$browser" $((++seed)) jungle cpu-clock
		expect_same_totals "$browser" $((++seed)) "$SAMPLES/format-2.kstrobe" wall-clock
	done
}

test_a_view_has_an_address() {
	local view="[text('#total'), \$('#zoomed').dataset.weight, \$('#matched').dataset.weight, \$('#search').value]"
	local lists="[\$('#event').value, \$('#thread').selectedOptions[0].textContent.split('  ')[0], share('worker')]"

	write_story_page
	write_scene shop
	in_each_browser story.html <<-EOF
		expect pick('#event', 'uretprobe') => 4 calls
		reload
		expect $lists => uretprobe:parse,All threads,0
		back
		expect pick('#thread', 'worker (11)') => 200 samples
		back
		expect [$lists, text('#total')] => cpu-clock,All threads,31,650 samples
		forward
		expect [$lists, text('#total')] => cpu-clock,worker (11),100,200 samples

		# A browser fills in forms by itself when it comes back from another document.
		open shop.html
		back
		expect [$lists, text('#total')] => cpu-clock,worker (11),100,200 samples

		expect pick('#thread', 'web (10)') => 600 samples
		drag 0.2995 0.397 \$('#timeline')
		click frame('serve')
		key /
		type ^vfs
		expect location.hash => #range=3-4&search=%5Evfs&thread=p10.web&zoom=web_%5Bt%5D;main;serve
		expect $view => 244 samples from 3 s to 4 s,44,10,^vfs
		reload
		expect $view => 244 samples from 3 s to 4 s,44,10,^vfs

		# Esc undoes one step, even after a reload, and a whole search is one.
		key Escape
		expect $view => 244 samples from 3 s to 4 s,44,,
		key Escape
		expect $view => 244 samples from 3 s to 4 s,,,
		key Escape
		expect $view => 600 samples,,,
		back
		back
		back
		expect $view => 244 samples from 3 s to 4 s,44,10,^vfs

		# A pasted link has no steps, so Esc widens it.
		paste
		expect [$view, $lists] => 244 samples from 3 s to 4 s,44,10,^vfs,cpu-clock,web (10),0
		key Escape Escape
		expect location.hash => #range=3-4&thread=p10.web&zoom=web_%5Bt%5D;main

		# A link that is damaged, or of another profile, shows what it can.
		open story.html#event=none&range=x&zoom=web_%5Bt%5D;missing;%E0&side=gone
		expect [$view, \$('#event').value] => 650 samples,400,,,cpu-clock
		open story.html#thread=t99.late
		expect [$lists, text('#total')] => cpu-clock,late (99),0,0 samples

		open shop.svg
		click frame('std::')
		key /
		type malloc
		expect location.hash.length < 150 => true
		paste
		expect $view => 1,000 samples of cpu-clock,300,300,malloc
		click frame('worker')
		back
		expect $view => 1,000 samples of cpu-clock,300,300,malloc
		forward
		key Escape
		expect $view => 1,000 samples of cpu-clock,300,300,malloc
	EOF
}

test_a_difference_shows_before_after_and_what_is_gone() {
	printf 'app;main;keep 400\napp;main;drop;deep 500\napp;main;grow 100\n' >old.folded
	printf 'app;main;keep 400\napp;main;grow 150\napp;main;fresh 50\n' >new.folded
	succeed kstrobe diff old.folded new.folded -o change.html -o change.svg
	"$HELPERS/scenes.py" shop >./shop
	succeed kstrobe report shop --exclude rehash -o less.kstrobe
	succeed kstrobe diff shop less.kstrobe -o lines.html
	expect_file change.svg '>From old.folded to new.folded<'
	expect_file change.svg '>drop \(500 samples gone, 50.00% of before\)</title><rect x="66.6667%" y="[0-9]+" width="32.3333%"[^>]*hsl\(214,'

	local colour="frame('keep', 'after').style.getPropertyValue('--colour')" graph
	graph=$(cat <<-EOF
		expect [text('#title'), text('#total')] => From old.folded to new.folded,1,000 samples before, 600 samples after
		expect all('.pane h2').map((one) => one.textContent) => After: new.folded,Gone: 50.0% of before
		expect [share('keep', 'after'), share('drop', 'after'), share('deep', 'gone'), share('keep', 'gone')] => 67,0,100,0
		expect Math.round(\$('[data-pane=after]').offsetWidth / \$('[data-pane=gone]').offsetWidth) => 2
		expect $colour => $(grep '<title>keep ' change.svg | grep -oE 'hsl\(4,[0-9,%]+\)')
		hover frame('drop')
		expect text('#details').split(':')[0] => 500 samples (50.0%) before, 0 samples (0.0%) after, −50.0 points
		click named('nav button', 'Amounts')
		expect $colour => #e6e8eb
		click named('nav button', 'Before')
		reload
		expect [pressed(), text('.pane h2'), share('keep'), share('drop'), share('fresh')] => Before,Amounts,Before: old.folded,40,50,0
		click named('nav button', 'Gone')
		expect [share('drop'), share('keep')] => 100,0
		click named('nav button', 'After')
	EOF
	)
	in_each_browser change.svg <<-EOF
		$graph
		open change.html
		expect rows('#functions', 4) => 50.0% 0.0% −50.0 gonedeep; 40.0% 66.7% +26.7 keep; 10.0% 25.0% +15.0 grow; 0.0% 8.3% +8.3 newfresh
		$graph
		expect rows('#functions', 2) => 500 0 −50.0 gonedeep; 0 50 +5.0 newfresh
		key /
		type ^(deep|grow)
		expect text('#matched') => Matched: 600 samples (60.0%) before, 150 samples (25.0%) after

		# A line that only makes a call has that call's change.
		open lines.html#function=serve
		expect rows('#lines') => 30.0% 42.9% +12.9 shop.c:20; 10.0% 14.3% +4.3 shop.c:21; 10.0% 14.3% +4.3 shop.c:22
	EOF
}

test_callers_callees_lines_libraries_and_long_names() {
	write_scene shop
	succeed kstrobe report shop --by-library --hide-inlined -o libraries.svg
	in_each_browser shop.html <<-'EOF'
		click named('#functions td:last-child', 'parse')
		expect [text('#function'), text('#zoomed')] => parse,In the function: 600 samples (60.0%)
		expect ['serve', 'work', 'peek'].map((name) => share(name, 'callers')) => 67,33,0
		expect ['peek', 'serve'].map((name) => share(name, 'callees')) => 17,0
		expect ['callers', 'callees'].map((pane) => all(`[data-pane=${pane}] .frame`).filter((one) => one.textContent === 'parse').length) => 2,2
		expect rows('#lines') => 83.3% 83.3% shop.c:31; 0.0% 16.7% shop.c:32; 0.0% 33.3% shop.c:33

		# A caller narrows the callees and the lines. A hidden frame's samples go to the line that holds it.
		click frame('serve', 'callers')
		reload
		expect [share('peek', 'callees'), rows('#lines')] => 25,75.0% 75.0% shop.c:31; 0.0% 25.0% shop.c:32
		click $('#hide-inlined')
		expect [share('peek'), rows('#lines', 2)] => 0,83.3% 83.3% shop.c:31; 16.7% 16.7% shop.c:32
		click $('#around')
		expect [share('peek'), rows('#functions', 1), $('#lines').hidden] => 0,60.0% 60.0% parse,true

		click $('#by-library')
		expect rows('#functions') => 60.0% 100.0% shop; 30.0% 60.0% libc.so.6; 10.0% 10.0% [kernel]
		expect [all('.frame').length, text('#column')] => 9,Library

		open shop.html
		expect frame('std::').textContent => std::_Hashtable<...>::rehash
		hover frame('std::')
		expect [text('#details').includes('shop::Order<int>>::rehash'), $('#details').scrollWidth <= $('#details').clientWidth] => true,true
		expect $('#details').getBoundingClientRect().top > 0 && $('#details').offsetHeight > 40 => true
		size 900 800
		expect [frame('std::'), frame('rehash').textContent] => ,rehash
		key f
		expect frame('std::').textContent.length > 500 => true

		open shop.svg
		expect frame('std::').textContent => std::_Hashtable<...>::rehash
		hover frame('malloc')
		key c
		expect [share('std::', 'callers'), share('serve', 'callers'), share('grow', 'callees')] => 75,25,25

		# A search finds the frames that a file was told to hide.
		open libraries.svg#search=peek|grow
		expect [all('.frame').length, text('#matched')] => 9,200 samples matched (20.0%)
	EOF
}

test_each_thread_has_a_lane_and_sleepers_take_little_room() {
	write_scene waits
	write_scene sleepers
	succeed kstrobe report /dev/null -o empty.html
	expect_between 1 $(($(stat -c %s sleepers.html) - $(stat -c %s empty.html))) $((3 * $(stat -c %s sleepers)))

	in_each_browser waits.html <<-'EOF'
		expect all('.lane .name').map((one) => one.textContent) => busy (10),idle (11)
		expect all('.lane canvas').map((one) => [0.1, 0.35, 0.75].map((at) => colourAt(one, at))).join(' ') => running,waiting,sleeping sleeping,sleeping,sleeping
		hover $('.lane .name')
		expect text('#details') => busy (10): running 2 s, waiting 3 s, sleeping 5 s
		drag 0.1015 0.595 $('.lane .track')
		hover $('.lane .name')
		expect text('#details') => busy (10): running 1 s, waiting 3 s, sleeping 1 s from 1 s to 6 s
		click all('.lane .name')[1]
		expect [text('#total'), share('poll'), text('.lane.chosen')] => 5 s from 1 s to 6 s,100,idle (11)
		click $('#hide-lanes')
		expect all('.lane').length => 0

		open sleepers.html#range=2-3
		expect [text('#total'), all('.lane').length < 20] => 5,000 s from 2 s to 3 s,true
		expect $('#lanes').focus() => undefined
		key End Enter
		expect [text('#total'), text('.lane.chosen')] => 1 s from 2 s to 3 s,pool (5099)
	EOF
}

test_everything_works_by_keyboard() {
	write_scene shop
	in_each_browser shop.html <<-'EOF'
		key Tab
		expect focused() => help
		key Enter
		expect isInView($('#keys')) => true
		key Escape Tab Tab ArrowDown ArrowDown ArrowDown
		expect [$('#keys').offsetHeight, focused(), location.hash] => 0,thread,#thread=t11.worker
		key Home Tab Enter
		expect pressed() => Invert
		key Enter / Tab
		expect [pressed(), focused()] => ,timeline
		key ArrowRight PageDown ArrowRight Shift+ArrowRight
		expect location.hash => #range=1.1-2.2
		key Escape
		expect location.hash =>
		key Tab ArrowDown Enter
		expect [focused(), text('#total')] => lanes,500 samples
		key Enter Tab ArrowDown ArrowRight ArrowDown ArrowDown ArrowDown
		expect [focused(), cursor(), text('#details').split(':')[0]] => scroller,std::_Hashtable<...>::rehash,300 samples, 30.0%
		key ArrowLeft Enter
		expect [cursor(), share('parse'), text('#zoomed')] => parse,100,In the zoom: 200 samples (20.0%)
		key ArrowUp c
		expect text('#function') => work
		key r /
		type malloc
		key Enter
		expect [cursor(), text('#details').split(',')[0]] => malloc,100 samples
		key n
		expect text('#details').split(',')[0] => 300 samples
		key r Tab Tab Enter
		expect [text('th [aria-pressed=true]'), rows('#functions', 2)] => Total,50.0% 60.0% parse; 0.0% 50.0% serve
		key Tab ArrowDown Enter
		expect [text('#function'), focused()] => serve,tr

		open shop.svg
		key / Tab ArrowUp ArrowUp ArrowUp Enter
		expect [cursor(), share('serve')] => serve,100
		key Escape
		expect share('serve') => 50
	EOF
}

# invalid_pattern_steps FILE
invalid_pattern_steps() {
	cat <<-EOF
		open $1
		key /
		type rehash(
		expect [\$('#search').ariaInvalid, text('#advice')] => true,Not a valid pattern (a ( is unfinished), so it is taken as plain text.
		type )
		expect [\$('#search').ariaInvalid, text('#advice'), text('#matched')] => false,,300 samples matched (30.0%)
	EOF
}

# in_view_steps WIDTH HEIGHT
in_view_steps() {
	cat <<-EOF
		size $1 $2
		open deep.svg
		expect [frame('all'), \$('#search'), \$('#reset'), \$('#title'), \$('#details')].map(isInView) => true,true,true,true,true
		expect [\$('.scroller').scrollHeight > 4000, document.documentElement.getBoundingClientRect().width <= innerWidth] => true,true
	EOF
}

test_all_can_be_read_and_reached() {
	local readable

	write_scene shop
	write_capture deep 'cpu-clock app|main samples=3 new_frames=200'
	printf 'a;up 1\na;down 1000\na;lost 50\n' >old
	printf 'a;up 1000\na;down 1\n' >new
	succeed kstrobe report deep -o deep.svg
	succeed kstrobe diff old new -o change.html
	readable=$(cat <<-'EOF'
		expect leastContrast('.frame') >= 4.5 => true
		click frame('serve')
		expect [all('.dim').length, leastContrast('.frame') >= 4.5] => 3,true
		key /
		type parse
		expect [all('.dim').length, leastContrast('.frame') >= 4.5] => 8,true
		open change.html#side=before
		expect leastContrast('.frame') >= 4.5 => true
	EOF
	)
	in_each_browser --dark shop.html <<<"expect matchMedia('(prefers-color-scheme: dark)').matches => true"$'\n'"$readable"
	in_each_browser shop.svg <<-EOF
		$readable
		$(invalid_pattern_steps shop.html)
		$(invalid_pattern_steps shop.svg)
		$(in_view_steps 1400 800)
		$(in_view_steps 360 480)
	EOF
}

run_tests
