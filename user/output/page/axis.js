// SPDX-License-Identifier: GPL-2.0-only
// The slots of a profile's time. A range is written in the seconds that "report --time" takes, or in a
// live view in seconds since 1970, so that it stays on the same samples while the slots move on.
/* exported Axis */
"use strict";

class Axis {
	// The times are in milliseconds.
	constructor({ start, width, slots }, isLive) {
		this.start = start;
		this.width = width;
		this.slots = slots;
		this.isLive = isLive;
	}

	timeOf(slot) {
		return this.start + slot * this.width;
	}

	// Returns the slots that a range touches, from "first" up to "limit", or null if it is no range.
	parse(range) {
		const found = /^(-?\d+(?:\.\d+)?)-(-?\d+(?:\.\d+)?)$/.exec(range || "");
		if (!found)
			return null;
		const [from, until] = found.slice(1).map((seconds) => (Math.round(1000 * seconds) - this.start) / this.width);
		return until > from ? { first: Math.floor(from), limit: Math.ceil(until) } : null;
	}

	format({ first, limit }) {
		return `${this.timeOf(first) / 1000}-${this.timeOf(limit) / 1000}`;
	}

	name(time) {
		if (!this.isLive)
			return `${Number((time / 1000).toFixed(4))} s`;
		const fraction = String(Math.round(time) % 1000).padStart(3, "0").replace(/0+$/, "");
		return new Date(time).toLocaleTimeString("en-GB") + (fraction && `.${fraction}`);
	}

	// Returns at most @count round times, each with how far along the axis it lies.
	ticks(count) {
		const length = this.slots * this.width, least = length / count, power = 10 ** Math.floor(Math.log10(least));
		const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least), ticks = [];
		for (let time = Math.ceil(this.start / step) * step; time - this.start < 0.96 * length; time += step)
			ticks.push({ text: this.name(time), at: (time - this.start) / length });
		return ticks;
	}
}
