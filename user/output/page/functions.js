// SPDX-License-Identifier: GPL-2.0-only
// The table of the top functions among the samples in the zoom.
/* global Figures, Kind, Table, byId, make, swatch */
/* exported Functions */
"use strict";

class Functions {
	constructor(page) {
		this.page = page;
		this.table = new Table(page, byId("functions"), {
			onPoint: ({ label, after, before }) => page.describe(label, { after: after.total, before: before && before.total }),
			onPick: ({ label }) => page.showAround(label),
		});
	}

	// Returns the "self" and the "total" of each label.
	addUp(weights) {
		const { shape } = this.page, { labels, tree: { size, label } } = shape;
		if (this.shape !== shape)
			this.isOutermost = shape.tree.findOutermost(Int32Array.from(labels.keys()));
		this.shape = shape;
		const self = new Float64Array(labels.length), total = new Float64Array(labels.length), { isOutermost } = this;
		for (let node = 1; node < size; node++) {
			self[label[node]] += weights.self[node];
			total[label[node]] += isOutermost[node] * weights.total[node];
		}
		return labels.map((one, index) => ({ self: self[index], total: total[index] }));
	}

	// Another tool's stacks may start with a function, where ours have a thread's name.
	list() {
		const { shape, selection: { chosen, found, isMatch, side } } = this.page;
		const after = this.addUp(chosen.after), before = chosen.before ? this.addUp(chosen.before) : [];
		const gone = side === "gone" && this.addUp(chosen.gone);
		const isListed = (label, sums) => sums && sums.total && (sums.self || label.kind !== Kind.THREAD);
		return shape.labels.map((label, index) => ({ key: label.key, label, after: after[index], before: before[index] }))
			.filter((item, index) => (!found || isMatch.has(item.label)) &&
				(gone ? isListed(item.label, gone[index]) : isListed(item.label, item.after) || isListed(item.label, item.before)));
	}

	contentsOf({ label, after, before }) {
		const { figures, column } = this.page, { scope, name } = this.page.nameOf(label);
		const parts = [...scope ? [make("span", "scope", scope)] : [], make("span", "", name)];
		if (!before)
			return [swatch(label.colour), ...parts];
		const tag = !after.total ? [make("b", "", "gone")] : !before.total ? [make("b", "", "new")] : [];
		return [swatch(Figures.changeColour(figures.change(before[column], after[column]))), ...tag, ...parts];
	}

	draw() {
		const MOST_ROWS = 100, { figures, column, shape } = this.page, items = this.list();
		const size = ({ after, before }, one) => before ? Math.abs(figures.change(before[one], after[one])) : after[one];
		const other = column === "self" ? "total" : "self";
		items.sort((a, b) => size(b, column) - size(a, column) || size(b, other) - size(a, other));
		this.table.draw(items.slice(0, MOST_ROWS).map((item) => ({ ...item, contents: this.contentsOf(item) })));
		byId("column").textContent = shape.options.byLibrary ? "Library" : "Function";
		byId("more").textContent = items.length > MOST_ROWS ? `Search to find the other ${(items.length - MOST_ROWS).toLocaleString("en")}.` : "";
	}
}
