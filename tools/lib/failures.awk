# SPDX-License-Identifier: GPL-2.0-only
# Reads the logs of tools/test, and prints each failure again, with what its test said.

FNR == 1 {
	place = FILENAME
	gsub(/.*\/|\.....$/, "", place)
	said = ""
}

{
	said = said "[" place "] " $0 "\n"
}

/not ok/ {
	printf "%s", said
	said = ""
}

/: ok/ {
	said = ""
}
