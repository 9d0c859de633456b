// SPDX-License-Identifier: GPL-2.0-only
// A table of weights, with a row for each function or each source line.
/* global Figures, isPlainKey, make */
/* exported Table */
"use strict";

// An *item* has a key, the contents of its last cell, and a "self" and a "total" for each side.
class Table {
	// A difference shows one of the two weights: @column, or else the one that the user has chosen.
	constructor(page, element, { onPoint, onPick, column }) {
		this.page = page;
		this.column = column;
		this.body = element.querySelector("tbody");
		this.items = new WeakMap();
		const { body } = this, withItem = (use) => ({ target }) => {
			const item = this.items.get(target.closest("tr"));
			if (item)
				use(item);
		};
		body.addEventListener("click", withItem(onPick));
		body.addEventListener("mouseover", withItem(onPoint));
		body.addEventListener("focusin", withItem(onPoint));
		body.addEventListener("mouseleave", () => page.pointAt());
		body.addEventListener("keydown", (event) => {
			const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
			if (!isPlainKey(event) || (!step && event.key !== "Enter"))
				return;
			event.preventDefault();
			if (step)
				this.focus(body.rows[Math.max(0, Math.min(body.rows.length - 1, event.target.sectionRowIndex + step))]);
			else
				withItem(onPick)(event);
		});
	}

	// One row takes part in the order of Tab, and the arrows reach the others.
	focus(row, options) {
		for (const one of this.body.rows)
			one.tabIndex = one === row ? 0 : -1;
		row.focus(options);
	}

	// The shares of a profile are of the zoom. Those of a difference are of each whole, as its colours are.
	cellsOf({ after, before }) {
		const { figures, selection: { chosen } } = this.page, column = this.column || this.page.column;
		if (!before) {
			return [after.self, after.total].map((weight) => {
				const cell = make("td", "", Figures.percent(weight, chosen.after.sum));
				cell.style.backgroundSize = `${cell.textContent} 17px`;
				return cell;
			});
		}
		const change = figures.changeText(before[column], after[column]);
		const show = (weight, side) => figures.comparesAmounts ? figures.amount(weight, side).replace(/ [a-z]{3,}$/, "") : figures.share(weight, side);
		return [make("td", "", show(before[column], "before")), make("td", "", show(after[column], "after")),
			make("td", { "+": "grown", "−": "shrunk" }[change[0]], change)];
	}

	draw(items) {
		const { body } = this, focused = this.items.get(document.activeElement);
		const rows = items.map((item, index) => {
			const row = make("tr", "", ...this.cellsOf(item), make("td", "", ...item.contents));
			row.tabIndex = index ? -1 : 0;
			this.items.set(row, item);
			return row;
		});
		body.replaceChildren(...rows);
		if (focused && rows.length)
			this.focus(rows[Math.max(0, items.findIndex(({ key }) => key === focused.key))], { preventScroll: true });
	}
}
