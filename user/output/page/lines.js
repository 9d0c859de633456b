// SPDX-License-Identifier: GPL-2.0-only
// The samples of the chosen function by its source lines. A line's total has all that it calls.
/* global Table, Weights, byId */
/* exported Lines */
"use strict";

class Lines {
	constructor(page) {
		this.page = page;
		this.table = new Table(page, byId("lines"), {
			onPoint: ({ key, after, before }) => {
				page.describe({ full: key }, { after: after.total, before: before && before.total });
				page.pointed = null;
			},
			onPick: () => {},
			column: "total",
		});
	}

	// Returns the function's lines, and for each of the profile's frames the number of its line, or 0.
	findLines() {
		const { profile, shape, selection: { around } } = this.page, numbers = new Map(), lines = [null];
		const lineOfFrame = Int32Array.from(profile.frames, ({ source, line }, frame) => {
			if (!around.isMember[shape.labelOfFrame[frame]])
				return 0;
			const isKnown = source && line, key = isKnown ? `${source}:${line}` : "no line is known";
			if (!numbers.has(key))
				numbers.set(key, lines.push({ key, source: isKnown ? source : "", line, contents: [key.split("/").pop()] }) - 1);
			return numbers.get(key);
		});
		return { lines, lineOfFrame };
	}

	// A stack is the function's own if it is shown as ending there, which hidden frames do not change.
	addUp(side, { lines, lineOfFrame }) {
		const { profile: { tree }, shape, selection } = this.page, { isMember } = selection.around;
		const weights = new Weights(tree, selection.stacks[side].map((weight, node) => selection.isChosen(node) ? weight : 0));
		const isOutermost = tree.findOutermost(lineOfFrame), innermost = tree.findInnermost(lineOfFrame);
		lines.slice(1).forEach((line) => Object.assign(line, { [side]: { self: 0, total: 0 } }));
		for (let node = 1; node < tree.size; node++) {
			if (!innermost[node])
				continue;
			const sums = lines[lineOfFrame[tree.label[innermost[node]]]][side];
			if (isMember[shape.tree.label[shape.nodeOf ? shape.nodeOf[node] : node]])
				sums.self += weights.self[node];
			if (innermost[node] === node && isOutermost[node])
				sums.total += weights.total[node];
		}
	}

	list() {
		const found = this.findLines();
		if (!found.lines.some((line) => line && line.source))
			return [];
		Object.keys(this.page.selection.stacks).forEach((side) => this.addUp(side, found));
		return found.lines.filter((line) => line && (line.after.total || (line.before && line.before.total)))
			.sort((a, b) => a.source === b.source ? a.line - b.line : a.source < b.source ? -1 : 1);
	}

	draw() {
		const { around } = this.page.selection, lines = around && !around.label.isLibrary ? this.list() : [];
		byId("lines").hidden = !lines.length;
		this.table.draw(lines);
	}
}
