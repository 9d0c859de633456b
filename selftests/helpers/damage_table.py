# SPDX-License-Identifier: GPL-2.0-only
"""Damages an entry of the table cache.

usage: damage_table.py flipped|short|invalid FILE
"""

import pathlib
import sys
import zlib

path = pathlib.Path(sys.argv[2])
entry = bytearray(path.read_bytes())
if sys.argv[1] == "flipped":
    # This is the flag that says whether the file lacks CFI. Only the checksum covers it.
    entry[4] ^= 1
elif sys.argv[1] == "short":
    del entry[-1]
else:
    # The last row names a rule that the table lacks, under a checksum that is right.
    entry[-4:] = b"\xff" * 4
    entry[:4] = zlib.crc32(entry[4:]).to_bytes(4, "little")
path.write_bytes(entry)
