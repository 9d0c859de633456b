// SPDX-License-Identifier: GPL-2.0-only
// The samples over time, and the choice of a range of it by the pointer or the keys.
/* global Activity, STATES, byId, isPlainKey, make, swatch */
/* exported Timeline */
"use strict";

class Timeline {
	constructor(page) {
		this.page = page;
		this.element = byId("timeline");
		this.anchor = null;
		// A drag may begin on the timeline or on any lane.
		const area = byId("time");
		area.addEventListener("pointerdown", ({ target, button, clientX, pointerId }) => {
			if (button || !target.closest(".track"))
				return;
			this.anchor = clientX;
			area.setPointerCapture(pointerId);
		});
		area.addEventListener("pointermove", ({ clientX }) => this.anchor !== null && this.drawRange(this.dragged(clientX)));
		area.addEventListener("pointerup", ({ clientX }) => this.anchor !== null && this.endDrag(this.dragged(clientX)));
		area.addEventListener("pointercancel", () => this.endDrag(page.range));
		this.element.addEventListener("keydown", (event) => isPlainKey(event) && this.press(event) && event.preventDefault());
		for (const name of ["focus", "mouseenter"])
			this.element.addEventListener(name, () => page.say("Drag to select a range, and click to clear it. The arrows move it, and with Shift its end.", "hint"));
		for (const name of ["blur", "mouseleave"])
			this.element.addEventListener(name, () => page.pointAt());
	}

	// Returns the range from the anchor to @x, or null for a click.
	dragged(x) {
		const { left, width } = this.element.getBoundingClientRect(), { slots } = this.page.axis;
		const slotAt = (at) => Math.max(0, Math.min(slots - 1, Math.floor((at - left) / width * slots)));
		return Math.abs(x - this.anchor) < 3 ? null :
			{ first: slotAt(Math.min(x, this.anchor)), limit: slotAt(Math.max(x, this.anchor)) + 1 };
	}

	endDrag(range) {
		this.anchor = null;
		this.drawRange(range);
		this.select(range);
	}

	select(range, control) {
		this.page.address.change({ range: range ? this.page.axis.format(range) : "" }, control);
	}

	// Returns whether the key is one of the timeline's. The first one selects a tenth of the time.
	press({ key, shiftKey }) {
		const { range, axis: { slots } } = this.page, size = range ? Math.min(range.limit - range.first, slots) : Math.ceil(slots / 10);
		const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -size, PageDown: size, Home: -Infinity, End: Infinity }[key];
		const within = (slot, least, most) => Math.max(least, Math.min(most, slot));
		if (key === "Delete" || key === "Backspace") {
			this.select(null);
		} else if (!step) {
			return false;
		} else if (range && shiftKey) {
			this.select({ first: range.first, limit: within(range.limit + step, range.first + 1, slots) }, this.element);
		} else {
			const first = within(range ? range.first + step : key === "End" ? slots : 0, 0, slots - size);
			this.select({ first, limit: first + size }, this.element);
		}
		return true;
	}

	drawRange(range) {
		const { style, classList } = byId("time"), { slots } = this.page.axis;
		classList.toggle("has-range", Boolean(range));
		if (!range)
			return;
		style.setProperty("--range-left", `${100 * range.first / slots}%`);
		style.setProperty("--range-width", `${100 * (range.limit - range.first) / slots}%`);
	}

	// The samples that the zoom and the search choose are in colour, and the rest are grey.
	draw() {
		const TICK_PIXELS = 110, { activity, axis, wanted, selection, range } = this.page, { found } = selection;
		const [chosen, rest] = activity.spread(2, (thread, node) =>
			!wanted[thread] ? -1 : selection.isChosen(node) && (!found || found[node]) ? 0 : 1);
		const layers = [...chosen.map((weights, state) => ({ weights, colour: STATES[state] })), { weights: Activity.stack(rest), colour: "rule" }];
		Activity.draw(this.element.querySelector("canvas"), layers, 1.06 * Math.max(...Activity.stack([...chosen, ...rest])));

		byId("states").replaceChildren(...STATES.filter((name, state) => activity.hasOffCpu && activity.hasState[state])
			.map((name) => make("span", "", swatch(`var(--${name})`), name === "waiting" ? "waiting for a CPU" : name)));
		byId("ticks").replaceChildren(...axis.ticks(Math.max(this.element.clientWidth / TICK_PIXELS, 1)).map(({ text, at }) => {
			const tick = make("span", "", text);
			tick.style.left = `${100 * at}%`;
			return tick;
		}));
		if (this.anchor === null)
			this.drawRange(range);
	}
}
