#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whom "kstrobe serve" answers, and what its clients can cost it.
. "${0%/*}/../lib/profiles.sh"

# expect_reply STATUS PATH [HOST]: leaves the reply in the file "reply".
expect_reply() {
	get "${@:2}" >reply
	expect_match "${*:2}: $(head -n 1 reply)" ": HTTP/1\\.. $1"
}

expect_whole_page() {
	expect_reply '200 ' "$root"
	expect_equal '</html>' "$(tail -n 1 reply)"
}

# Asks for the page on a new descriptor, $socket, and reads no more than the first line of the reply.
ask() {
	local line

	exec {socket}<>"/dev/tcp/127.0.0.1/$port"
	printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$root" >&"$socket"
	read -r -t "$PATIENCE" line <&"$socket"
	expect_match "$line" '^HTTP/1.0 200 '
}

peak_megabytes() {
	awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$server/status"
}

# The page of these stacks takes 8 MB, which is more than a socket holds.
serve_large_page() {
	printf 'app;f%01000d 1\n' {1..8000} >large
	start_server large
}

test_a_capture_is_shown_to_its_own_hosts_alone() {
	local host

	write_story story
	start_server story --allow-host board.lab
	for host in localhost:1 127.0.0.1 '[::1]:80' Board.lab:80; do
		expect_reply 200 "${root}profile.json" "$host"
	done
	for host in example.test localhost.example.test 127.0.0.1.example.test:80 192.0.2.1 '' -; do
		expect_reply 403 "$root" "$host"
	done
	expect_reply 404 "${root}story"
	expect_output '100\n200 samples matched (30.8%)' browse "$url" \
		"click frame('work')" "show share('worker')" 'key Escape /' 'type clone' "show text('#matched')"

	expect_refusal 1 'Address already in use; choose another with --port' kstrobe serve story --listen "127.0.0.1:$port"
	stop_server
}

test_only_the_printed_address_opens_the_profile() {
	local other other_root digit=0

	write_story story
	start_server story
	other=$server other_root=$root
	start_server story
	[[ ${root:17:1} != 0 ]] || digit=1

	expect_reply '403 Open the whole address' /
	expect_reply 403 /profile.json
	expect_reply 403 "$other_root"
	expect_reply 403 "${root:0:17}$digit${root:18}"
	expect_reply 200 "${root}profile.json"
	expect_file reply '"vfs_read'

	# Nothing carries the token anywhere else.
	expect_whole_page
	expect_file reply $'\r\nReferrer-Policy: no-referrer\r\n'
	expect_file_lacks reply Set-Cookie
	run grep -qa "${root//\//}" "/proc/$server/cmdline" "/proc/$server/environ"
	expect_status 1
	stop_server
	stop_server "$other"
}

test_idle_clients_are_bounded_and_crowd_nobody_out() {
	local count idle descriptors

	serve_large_page
	ask
	for ((count = 0; count < 300; count++)); do
		# shellcheck disable=SC2034 # the connection only has to stay open
		exec {idle}<>"/dev/tcp/127.0.0.1/$port"
	done
	expect_whole_page
	descriptors=("/proc/$server/fd"/*)
	expect_between 1 ${#descriptors[@]} 99
	expect_equal '</html>' "$(tail -n 1 <&"$socket")"
	stop_server
}

test_clients_that_do_not_read_share_one_rendering() {
	local before count

	serve_large_page
	expect_whole_page
	before=$(peak_megabytes)
	for ((count = 0; count < 20; count++)); do
		ask
	done
	expect_between 1 "$(peak_megabytes)" $((before + 7))
	stop_server
}

# Sending stalls once the sockets are full, so it is given up after a second.
test_a_client_that_goes_on_sending_is_not_stored() {
	local before

	serve_large_page
	ask
	before=$(peak_megabytes)
	timeout 1 head -c 100M /dev/zero 1>&"$socket" 2>/dev/null || true
	expect_between 1 "$(peak_megabytes)" $((before + 7))
	stop_server
}

run_tests
