# SPDX-License-Identifier: GPL-2.0-only
"""Waits until a capture that is being written says that its names start afresh.

usage: await_new_names.py GLOB
"""

import glob
import pathlib
import sys
import time

# The header of an empty chunk of type 10
NEW_NAMES = bytes([10] + 7 * [0])

while not any(NEW_NAMES in pathlib.Path(path).read_bytes() for path in glob.glob(sys.argv[1])):
    time.sleep(1)
