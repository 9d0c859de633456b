// SPDX-License-Identifier: GPL-2.0-only
// The samples over time, and the range of it that is selected.
/* exported Timeline */
"use strict";

class Timeline {
	constructor(element, onSelect) {
		this.element = element;
		this.canvas = element.querySelector("canvas");
		// The range is in milliseconds on the wall clock, along which a live page's slots move.
		this.range = null;
		let anchor = null;
		element.addEventListener("pointerdown", (event) => {
			anchor = event.clientX;
			element.setPointerCapture(event.pointerId);
		});
		element.addEventListener("pointermove", (event) => {
			if (anchor !== null)
				this.drag(anchor, event.clientX);
		});
		element.addEventListener("pointerup", (event) => {
			if (anchor === null)
				return;
			this.drag(anchor, event.clientX);
			anchor = null;
			onSelect();
		});
	}

	// The time from the start of the first slot to the end of the last.
	get length() {
		return this.axis.slots * this.axis.width;
	}

	drag(from, to) {
		const { left, width } = this.element.getBoundingClientRect(), { axis } = this;
		const slotAt = (x) => Math.max(0, Math.min(axis.slots - 1, Math.floor((x - left) / width * axis.slots)));
		this.range = Math.abs(to - from) < 3 ? null :
			[slotAt(Math.min(from, to)), slotAt(Math.max(from, to)) + 1].map(
				(slot) => axis.wall + slot * axis.width);
		this.drawRange();
	}

	// Returns the first and the last slot that are selected.
	slots() {
		if (!this.range || !this.axis)
			return [0, Infinity];
		const [first, after] = this.range.map((time) => Math.round((time - this.axis.wall) / this.axis.width));
		return [first, after - 1];
	}

	// Gives the range in the seconds that "kstrobe report --time" takes.
	describe() {
		if (!this.range || !this.axis)
			return "";
		const [from, until] = this.range.map(
			(time) => Number(((time - this.axis.wall + this.axis.start) / 1000).toFixed(3)));
		return ` from ${from} s to ${until} s`;
	}

	drawRange() {
		const band = this.element.querySelector("#range");
		band.hidden = !this.range;
		if (!this.range)
			return;
		const [from, until] = this.range.map((time) => Math.max(0, 100 * (time - this.axis.wall) / this.length));
		band.style.cssText = `left:${from}%;width:${until - from}%`;
	}

	drawTicks() {
		const least = this.length * 110 / this.element.clientWidth, { start } = this.axis, ticks = [];
		const power = 10 ** Math.floor(Math.log10(least));
		const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
		for (let time = Math.ceil(start / step) * step; time - start < 0.96 * this.length; time += step) {
			const tick = document.createElement("span");
			tick.textContent = `${Number((time / 1000).toFixed(4))} s`;
			tick.style.left = `${100 * (time - start) / this.length}%`;
			ticks.push(tick);
		}
		this.element.querySelector("#ticks").replaceChildren(...ticks);
	}

	draw(weights) {
		const { canvas } = this, pen = canvas.getContext("2d");
		this.element.hidden = !this.axis;
		if (!this.axis || !canvas.clientWidth)
			return;
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = canvas.clientHeight * devicePixelRatio;
		const most = Math.max(...weights, 1), step = canvas.width / weights.length;
		pen.fillStyle = getComputedStyle(canvas).getPropertyValue("--bar");
		weights.forEach((weight, slot) => {
			const left = Math.round(slot * step), height = Math.ceil(0.94 * canvas.height * weight / most);
			pen.fillRect(left, canvas.height - height, Math.round((slot + 1) * step) - left - (step > 4), height);
		});
		this.drawTicks();
		this.drawRange();
	}
}
