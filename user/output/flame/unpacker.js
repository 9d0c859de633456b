// SPDX-License-Identifier: GPL-2.0-only
// Reads the lists of numbers that packer.c writes.
/* exported Unpacker */
"use strict";

const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"].forEach((digit, value) => {
	DIGITS[digit.charCodeAt(0)] = value;
});

class Unpacker {
	constructor(parts) {
		this.parts = parts.values();
		this.text = "";
		this.at = 0;
	}

	// A weight may have more than the 32 bits that a shift can reach.
	next() {
		if (this.at === this.text.length) {
			this.text = this.parts.next().value;
			this.at = 0;
		}
		for (let number = 0, scale = 1; ; scale *= 32) {
			const digit = DIGITS[this.text.charCodeAt(this.at++)];
			number += (digit & 31) * scale;
			if (!(digit & 32))
				return number;
		}
	}
}
