#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The live page in both browsers, from "kstrobe serve" as it records in a guest.
. "${0%/*}/../lib/browsers.sh"

# The guest's server listens on this port, and the relay on any that is free.
PORT=8000
SERVE="kstrobe serve --port $PORT --last 1h -F 99 -- sh -c 'echo \$\$ >/tmp/target; exec xz -1 </dev/urandom >/dev/null' 2>log"

in_guest() {
	"$HELPERS/relay.py" run "$1"
}

test_the_page_follows_a_recording_until_its_server_hangs_and_stops() {
	local browser guest root

	cp "$HELPERS/relay.py" .
	"$KSTROBE_TOP/tools/vm" run -k "6.1-$(uname -m | sed s/aarch64/arm64/)" --one-jdk --share . -- \
		sh -c ": >booted; exec python3 relay.py guest $PORT" &>guest.log &
	guest=$!
	"$HELPERS/relay.py" host &
	PATIENCE=$TIME_LIMIT await_from "$guest" test -e booted -a -e port

	for browser in "${BROWSERS[@]}"; do
		rm -f log
		in_guest "$SERVE & echo \$! >/tmp/server"
		await_from "$guest" file_matches log '(/[0-9a-f]{32}/)\n'
		root=${BASH_REMATCH[1]}
		expect_steps "$browser" "http://127.0.0.1:$(<port)$root" <<-EOF
			until text('#live') === 'Live' && share('lzma_code') > 50
			expect pick('#thread', 'xz') && (location.hash += '&function=lzma_code', 0) => 0
			until text('#function') && (window.before = Number(\$('#total').dataset.weight))
			until \$('#total').dataset.weight > window.before
			expect [text('#function'), share('lzma_code'), text('.lane .name').split(' ')[0]] => lzma_code,100,xz

			run "$HELPERS/relay.py" run 'kill -STOP \$(cat /tmp/server)'
			until /^Stale since .*: the server does not answer/.test(text('#live.stale'))
			expect (window.before = Number(\$('#total').dataset.weight), isInView(\$('#live'))) => true
			run "$HELPERS/relay.py" run 'kill -CONT \$(cat /tmp/server)'
			until text('#live') === 'Live' && \$('#total').dataset.weight > window.before

			run "$HELPERS/relay.py" run 'kill \$(cat /tmp/target)'
			until text('#live') === 'The recording has ended'
			run "$HELPERS/relay.py" run 'kill \$(cat /tmp/server)'
			until /^Stale since .*: the server has stopped/.test(text('#live.stale'))
			click \$('#reset')
			expect share('lzma_code') > 50 => true
		EOF
	done
	: >end
	expect wait "$guest"
}

run_tests
