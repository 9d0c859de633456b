# SPDX-License-Identifier: GPL-2.0-only
# Reads the folded stacks of workloads/java/Churn.java, and prints those that have a frame of another
# generation than their thread's. The serial collector has classes whose names start with Gen too.

BEGIN {
	FS = ";"
}

$1 ~ /^t[0-9][0-9][0-9][0-9]$/ {
	number = substr($1, 2)
	for (i = 2; i <= NF; i++) {
		if ($i ~ /^Gen[0-9]/ && $i !~ "^Gen" number "\\.(run|step" number ")_") {
			print
			next
		}
	}
}
