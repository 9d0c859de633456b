# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# For the tests that send profiles to helpers/backend.py, or read samples in the form that it has for them.

export PYTHONDONTWRITEBYTECODE=1

# start_backend [OPTION]...: sets $backend to its process, and $port and $url.
# shellcheck disable=SC2120 # the options are optional
start_backend() {
	[[ ! -e port ]] || rm port
	python3 "$HELPERS/backend.py" "$@" 2>>backend.log &
	backend=$!
	await_from "$backend" file_matches port '\n'
	port=$(<port)
	url=http://127.0.0.1:$port
}

# total_of TYPE [FILE]: adds up the values of one sample type.
total_of() {
	awk -F '\t' -v type="$1" '$1 == type { sum += $4 } END { printf "%.0f\n", sum }' "${2:-samples}"
}

# stacks_of TYPE [FILE]: prints the samples of one type as sorted folded stacks, with the thread's name at the root if they have one.
# Folded stacks have a colon for the semicolon in the name of HOSTILE.
stacks_of() {
	awk -F '\t' -v type="$1" '$1 == type {
			root = match($2, /(^|,)thread(\.name)?=[^,]*/) ? substr($2, RSTART, RLENGTH) ";" : ""
			sub(/^[^=]*=/, "", root)
			stack = root $3
			gsub(/&amp;/, "\\&amp:", stack)
			sums[stack] += $4
		}
		END { for (stack in sums) printf "%s %.0f\n", stack, sums[stack] }' "${2:-samples}" | LC_ALL=C sort
}

# recorded_stacks ARGUMENT...: prints likewise what "kstrobe report" finds. Other formats have no kind or script after a name.
recorded_stacks() {
	kstrobe report --format folded "$@" 2>/dev/null | sed -E 's/( \([^();]*\))?_\[j\]//g; s/_\[[ki]\]//g' |
		awk '{ count = $NF; sub(/ [0-9]+$/, ""); sums[$0] += count }
			END { for (stack in sums) printf "%s %.0f\n", stack, sums[stack] }' | LC_ALL=C sort
}

expect_no_faults() {
	[[ ! -e faults ]] || fail "the backend found faults: $(<faults)"
}

# expect_actions ACTION...: the backend has had just these requests.
expect_actions() {
	expect_equal "$*" "$(cut -d ' ' -f 2 requests | xargs)"
}

has_requests() {
	[[ -e requests ]] && (($(wc -l <requests) >= $1))
}
