// SPDX-License-Identifier: GPL-2.0-only
// Puts a selection's weights into words and colours.
/* exported Figures */
"use strict";

class Figures {
	// @units has the unit of "after", and in a difference that of "before".
	constructor(selection, units, wantsAmounts) {
		this.whole = selection.whole;
		this.units = { ...units, gone: units.before };
		this.hasLikeUnits = units.after === units.before;
		this.comparesAmounts = wantsAmounts && this.hasLikeUnits;
	}

	static percent(part, whole) {
		return `${(100 * part / (whole || 1)).toFixed(1)}%`;
	}

	amount(weight, side = "after") {
		const unit = this.units[side];
		if (unit !== "ns" && unit !== "us")
			return `${weight.toLocaleString("en")} ${weight === 1 ? unit.replace(/s$/, "") : unit}`.trim();
		const time = unit === "us" ? 1000 * weight : weight;
		const [size, name] = time >= 1e9 ? [1e9, "s"] : time >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
		return `${(time / size).toLocaleString("en", { maximumFractionDigits: 2 })} ${name}`;
	}

	share(weight, side = "after") {
		return Figures.percent(weight, this.whole[side === "gone" ? "before" : side].sum);
	}

	// Returns the change in percentage points, of each side's own total or else of the earlier one.
	change(before, after) {
		const { whole } = this;
		return 100 * (after / (whole[this.comparesAmounts ? "before" : "after"].sum || 1) - before / (whole.before.sum || 1));
	}

	changeText(before, after) {
		const change = this.change(before, after), size = Math.abs(change).toFixed(1);
		return Number(size) ? `${change > 0 ? "+" : "−"}${size}` : size;
	}

	both(before, after) {
		return `${this.amount(before, "before")} (${this.share(before, "before")}) before, ` +
			`${this.amount(after)} (${this.share(after)}) after`;
	}

	// This is kstrobe_change_colour().
	static changeColour(change) {
		const LEAST_CHANGE = 0.05, HALF_CHANGE = 5, size = Math.abs(change);
		if (size < LEAST_CHANGE)
			return "#e6e8eb";
		return `hsl(${change > 0 ? 4 : 214},85%,${Math.round(93 - 33 * size / (size + HALF_CHANGE))}%)`;
	}
}
