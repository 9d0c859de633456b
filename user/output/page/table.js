// SPDX-License-Identifier: GPL-2.0-only
// The table of the top functions.
/* global Kind */
/* exported Table */
"use strict";

class Table {
	constructor(element, onPick, onHover) {
		this.element = element;
		this.onPick = onPick;
		this.onHover = onHover;
		this.order = "self";
		for (const button of element.querySelectorAll("th button")) {
			button.addEventListener("click", () => {
				this.order = button.dataset.order;
				this.draw(this.model, this.isSearching);
			});
		}
	}

	row({ label, self, total }) {
		const row = document.createElement("tr"), swatch = document.createElement("i");
		for (const weight of [self, total]) {
			const cell = row.insertCell();
			cell.textContent = this.model.percent(weight);
			cell.style.backgroundSize = `${cell.textContent} 17px`;
		}
		swatch.style.background = label.colour;
		row.insertCell().append(swatch, label.text);
		row.tabIndex = 0;
		row.addEventListener("click", () => this.onPick(label));
		row.addEventListener("keydown", ({ key }) => key === "Enter" && this.onPick(label));
		row.addEventListener("mouseover", () => this.onHover({ label, weight: total }));
		return row;
	}

	// Another tool's stacks may start with a function, where ours have a thread's name.
	draw(model, isSearching) {
		const MOST_ROWS = 100, { order } = this;
		this.model = model;
		this.isSearching = isSearching;
		const listed = model.functions.filter(({ label, self, total }) =>
			total && (self || label.kind !== Kind.THREAD) && (!isSearching || label.matches));
		listed.sort((a, b) => b[order] - a[order] || b.total - a.total);
		for (const button of this.element.querySelectorAll("th button"))
			button.setAttribute("aria-pressed", button.dataset.order === order);
		this.element.tBodies[0].replaceChildren(...listed.slice(0, MOST_ROWS).map((one) => this.row(one)));
	}
}
