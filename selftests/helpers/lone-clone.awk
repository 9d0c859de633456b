# SPDX-License-Identifier: GPL-2.0-only
# Reads /proc/kallsyms, and prints the plain name of a function that exists only as one clone, such
# as NAME.isra.0.

$3 ~ /^_[se]inittext$/ {
	is_freed = !is_freed
}

$2 == "t" && NF == 3 && !is_freed {
	name = $3
	sub(/\..*/, "", name)
	count[name]++
	if ($3 ~ /^[a-z][a-z_]*\.(isra|constprop)\.0$/)
		is_cloned[name] = 1
}

END {
	for (name in is_cloned) {
		if (count[name] == 1) {
			print name
			exit
		}
	}
}
