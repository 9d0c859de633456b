// SPDX-License-Identifier: GPL-2.0-only
// The list of processes and threads, each with its share of the selected range.
/* global Figures, byId, make */
/* exported ThreadList */
"use strict";

class ThreadList {
	constructor(page) {
		this.page = page;
		this.element = byId("thread");
		this.element.addEventListener("change", () => page.address.change({ thread: this.element.value }));
		// A live view adds no option while the list may be open, so it catches up just before that.
		this.element.addEventListener("pointerdown", () => this.draw());
	}

	// Returns the heaviest processes or threads. The one that is chosen stays, even if it has no samples.
	list(role) {
		const MOST_CHOICES = 200, { profile, threadWeights, state } = this.page, sums = new Map();
		const total = threadWeights.reduce((sum, weight) => sum + weight, 0);
		profile.threads.forEach(({ [role]: { key, text } }, index) => {
			if (threadWeights[index] || key === state.thread)
				sums.set(key, { key, text, weight: threadWeights[index] + (sums.has(key) ? sums.get(key).weight : 0) });
		});
		return [...sums.values()].sort((a, b) => b.weight - a.weight)
			.filter(({ key }, rank) => rank < MOST_CHOICES || key === state.thread)
			.map(({ key, text, weight }) => new Option(`${text}  ${Figures.percent(weight, total)}`, key));
	}

	draw() {
		const { element, page: { profile, state } } = this, chosen = state.thread || "";
		const groups = [["Processes", "process"], ["Threads", "thread"]].slice(profile.timeline ? 0 : 1);
		element.hidden = profile.isDifference;
		element.replaceChildren(new Option("All threads", ""),
			...groups.map(([label, role]) => Object.assign(make("optgroup", "", ...this.list(role)), { label })));
		element.value = chosen;
		if (element.value !== chosen)
			element.append(new Option(`${chosen.replace(/^[pt](\d+)\.(.*)/, "$2 ($1)")}  0.0%`, chosen, false, true));
	}

	// New options would close a list that is open, so one that has the focus only gets new shares.
	refresh() {
		const { element } = this;
		if (document.activeElement !== element) {
			this.draw();
			return;
		}
		const texts = new Map([...this.list("process"), ...this.list("thread")].map(({ value, textContent }) => [value, textContent]));
		for (const option of [...element.options].slice(1))
			option.textContent = texts.get(option.value) || option.textContent.replace(/[\d.]+%$/, "0.0%");
	}
}
