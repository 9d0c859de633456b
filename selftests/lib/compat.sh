# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# What the tests of 32-bit programs share.

# shellcheck source=../lib/recording.sh
. "${BASH_SOURCE[0]%/*}/recording.sh"

W32=$W/32
# The rig has a Debian root here for each 32-bit machine. Its programs also run outside it.
ROOTS=(/run/compat/*)
# This is the one that the workloads are built for.
ROOT=${ROOTS[-1]}
