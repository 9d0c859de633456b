#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs sparse for kbuild, and leaves out what it says of the kernel's own headers.

sparse "$@" 2>&1 | grep -vE '/usr/src/linux-headers-|note: in included file' >&2
exit 0
