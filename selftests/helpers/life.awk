# SPDX-License-Identifier: GPL-2.0-only
# Reads "kstrobe report --processes", and prints the start, the end and the CPU time of the process
# with the given name, all in milliseconds.

$5 == name {
	gsub(/~/, "")
	printf "%.0f %.0f %.0f\n", $2 * 1000, $3 * 1000, $4
}
