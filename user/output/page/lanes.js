// SPDX-License-Identifier: GPL-2.0-only
// A lane for each thread under the timeline. There may be thousands, so only those in view are drawn.
/* global Activity, STATES, byId, isPlainKey, make */
/* exported Lanes */
"use strict";

const LANE_PIXELS = 16;

class Lanes {
	constructor(page) {
		this.page = page;
		this.element = byId("lanes");
		this.laneOf = new WeakMap();
		// The cursor is a thread's key.
		this.cursor = "";
		const { element } = this, laneAt = ({ target }) => this.laneOf.get(target.closest(".lane"));
		element.addEventListener("scroll", () => this.drawVisible());
		element.addEventListener("mouseover", (event) => this.describe(laneAt(event)));
		element.addEventListener("mouseleave", () => page.pointAt());
		element.addEventListener("focus", () => this.drawVisible());
		element.addEventListener("click", (event) => event.target.matches(".name") && this.pick(laneAt(event)));
		element.addEventListener("keydown", (event) => isPlainKey(event) && this.press(event.key) && event.preventDefault());
	}

	// A thread that has changed its cgroup is several of the profile's. The busiest come first.
	list() {
		const { profile, activity, wanted, state } = this.page, lanes = new Map();
		const isOfProcess = (state.thread || "").startsWith("p");
		profile.threads.forEach(({ thread: { key, text } }, index) => {
			if (!activity.total[index] || (isOfProcess && !wanted[index]))
				return;
			const lane = lanes.get(key) || lanes.set(key, { key, text, threads: [], running: 0, total: 0 }).get(key);
			lane.threads.push(index);
			lane.running += activity.running[index];
			lane.total += activity.total[index];
		});
		return [...lanes.values()].sort((a, b) => b.running - a.running || b.total - a.total);
	}

	draw() {
		this.lanes = this.element.hidden ? [] : this.list();
		this.element.firstChild.style.height = `${LANE_PIXELS * this.lanes.length}px`;
		this.drawVisible();
	}

	get cursorIndex() {
		return Math.max(0, this.lanes.findIndex(({ key }) => key === this.cursor));
	}

	// A lane of time is full when it has all of a slot's time. Any other is on the scale of the busiest thread.
	drawVisible() {
		const { element, lanes, cursorIndex, page: { activity, axis, figures, profile, state } } = this;
		const first = Math.floor(element.scrollTop / LANE_PIXELS);
		const visible = lanes.slice(first, first + Math.ceil(element.clientHeight / LANE_PIXELS) + 1);
		const needed = [...new Set([...lanes.slice(0, 1), ...visible])], trackOf = new Int32Array(profile.threads.length).fill(-1);
		for (const [track, { threads }] of needed.entries()) {
			for (const thread of threads)
				trackOf[thread] = track;
		}
		activity.spread(needed.length, (thread) => trackOf[thread]).forEach((track, index) => Object.assign(needed[index], { track }));

		const rows = visible.map((lane, index) => {
			const marks = `${lane.key === state.thread ? " chosen" : ""}${first + index === cursorIndex ? " cursor" : ""}`;
			const row = make("div", `lane${marks}`, make("span", "name", lane.text), make("div", "track", make("canvas")));
			row.style.top = `${LANE_PIXELS * (first + index)}px`;
			this.laneOf.set(row, lane);
			return row;
		});
		element.firstChild.replaceChildren(...rows);
		rows.forEach((row, index) => Activity.draw(row.querySelector("canvas"),
			visible[index].track.map((weights, one) => ({ weights, colour: STATES[one] })),
			figures.units.after === "ns" ? 1e6 * axis.width : Math.max(...Activity.stack(lanes[0].track))));
		if (element.matches(":focus-visible") && visible.includes(lanes[cursorIndex]))
			this.describe(lanes[cursorIndex]);
	}

	describe(lane) {
		const { page } = this, { activity, figures, range } = page;
		page.pointAt();
		if (!lane)
			return;
		const sums = lane.track.map((weights) => (range ? weights.subarray(Math.max(range.first, 0), Math.max(range.limit, 0)) : weights)
			.reduce((sum, weight) => sum + weight, 0));
		const parts = STATES.map((name, state) => (activity.hasOffCpu ? `${name} ` : "") + figures.amount(sums[state]));
		page.say(`${lane.text}: ${parts.filter((part, state) => activity.hasState[state]).join(", ")}${page.describeRange()}`);
	}

	pick({ key }) {
		this.cursor = key;
		this.page.address.change({ thread: this.page.state.thread === key ? "" : key });
	}

	// Returns whether the key is one of the lanes'.
	press(key) {
		const { element, lanes } = this, page = Math.floor(element.clientHeight / LANE_PIXELS);
		const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[key];
		if (!lanes.length || (!step && key !== "Enter" && key !== " "))
			return false;
		if (!step) {
			this.pick(lanes[this.cursorIndex]);
			return true;
		}
		const index = Math.max(0, Math.min(lanes.length - 1, this.cursorIndex + step)), top = LANE_PIXELS * index;
		this.cursor = lanes[index].key;
		element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + LANE_PIXELS - element.clientHeight));
		this.drawVisible();
		this.describe(lanes[index]);
		return true;
	}
}
