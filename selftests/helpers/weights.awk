#!/usr/bin/awk -f
# SPDX-License-Identifier: GPL-2.0-only
# Adds up the weights of folded stacks.
{ sum += $NF }
END { print sum }
