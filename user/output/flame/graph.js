// SPDX-License-Identifier: GPL-2.0-only
// Draws one flame graph, and moves a cursor over it. Only the frames that can be seen are drawn.
/* global make, isPlainKey */
/* exported Graph */
"use strict";

const ROW_PIXELS = 20;

// A *spot* is a box as it is drawn: its row, its left and width in pixels, and its element. It is
// *outer* if it lies between the root and the box that is zoomed to.
class Graph {
	// The viewer names and colours the spots, and is told which one the user points at or picks.
	constructor(viewer) {
		this.viewer = viewer;
		this.caption = make("h2");
		this.frames = make("div", "frames");
		this.scroller = make("div", "scroller", this.frames);
		this.element = make("section", "pane", this.caption, this.scroller);
		this.scroller.tabIndex = 0;
		this.scroller.setAttribute("role", "application");
		this.scroller.setAttribute("aria-describedby", "details");
		this.spots = new WeakMap();
		this.rows = [];
		// The cursor is kept as the keys on its path, which outlast the boxes of a live view.
		this.cursorKeys = [];
		this.listen();
	}

	listen() {
		const { scroller, viewer } = this;
		scroller.addEventListener("click", ({ target }) => this.spots.has(target) && viewer.zoomTo(this.spots.get(target)));
		scroller.addEventListener("mouseover", ({ target }) => viewer.pointAt(this.spots.get(target)));
		scroller.addEventListener("mouseleave", () => viewer.pointAt());
		scroller.addEventListener("pointerdown", () => this.showCursor(false));
		scroller.addEventListener("focus", () => this.showCursor(scroller.matches(":focus-visible")));
		scroller.addEventListener("blur", () => this.showCursor(false));
		scroller.addEventListener("keydown", (event) => isPlainKey(event) && this.press(event.key) && event.preventDefault());
	}

	// Returns the rows of spots.
	layOut(width) {
		const LEAST_PIXELS = 1.5, MOST_SPOTS = 6000, { pane } = this, weights = pane.sides[pane.side];
		const rows = pane.zoomed.path.map((box) =>
			[{ pane, box, weight: box.weigh(weights), left: 0, width, isOuter: box !== pane.zoomed }]);
		const scale = width / rows[rows.length - 1][0].weight;
		if (!Number.isFinite(scale))
			return [];
		for (let count = 0, row = rows[rows.length - 1]; ; count += row.length) {
			// A crowded graph gives up its narrowest boxes, and never its depth.
			const least = Math.min(LEAST_PIXELS * (1 + 8 * Math.floor(count / MOST_SPOTS)), width / 4), next = [];
			for (let { box, left } of row) {
				const children = box.children.map((child) => ({ pane, box: child, weight: child.weigh(weights) }));
				if (box.sortsByWeight)
					children.sort((a, b) => b.weight - a.weight);
				for (const child of children) {
					if (child.weight * scale >= least)
						next.push(Object.assign(child, { left, width: child.weight * scale, isOuter: false }));
					left += child.weight * scale;
				}
			}
			if (!next.length)
				return rows;
			rows.push(row = next);
		}
	}

	textOf({ box, width }) {
		const LEAST_PIXELS = 24, GLYPH_PIXELS = 7.3;
		if (width <= LEAST_PIXELS)
			return "";
		const { scope, name } = this.viewer.nameOf(box.label);
		return (scope.length + name.length + 1) * GLYPH_PIXELS <= width ? scope + name : name;
	}

	paint(spot, row) {
		const { viewer } = this, { label } = spot.box;
		const kind = viewer.selection.isMatch.has(label) ? " match" : spot.isOuter || viewer.selection.found ? " dim" : "";
		// The line between two frames is lost unless they meet at a whole pixel.
		const snap = spot.width > 4 ? Math.round : (x) => x, left = snap(spot.left), right = snap(spot.left + spot.width);
		spot.row = row;
		spot.element = make("div", `frame${kind}`, this.textOf(spot));
		spot.element.style.cssText = `${this.growsUp ? "bottom" : "top"}:${ROW_PIXELS * row}px;left:${left}px;` +
			`width:${right - left}px;--colour:${viewer.colourOf(spot)}`;
		this.spots.set(spot.element, spot);
		return spot.element;
	}

	// All the graphs are prepared before any is drawn, since each one's width depends on the others.
	prepare(pane, { caption, growsUp, share }) {
		this.pane = pane;
		this.growsUp = growsUp;
		this.caption.textContent = caption;
		this.caption.hidden = !caption;
		this.scroller.setAttribute("aria-label", caption || "Flame graph");
		this.element.dataset.pane = pane.name;
		this.element.classList.toggle("upward", growsUp);
		this.element.style.flexGrow = share;
	}

	draw() {
		const elements = document.createDocumentFragment();
		this.rows = this.layOut(this.frames.clientWidth);
		this.rows.forEach((spots, row) => spots.forEach((spot) => elements.append(this.paint(spot, row))));
		this.frames.style.height = `${ROW_PIXELS * Math.max(this.rows.length, 1)}px`;
		this.frames.replaceChildren(this.rows.length ? elements : "There are no samples here.");

		const zoomed = this.pane.zoomed.path.map(({ label }) => label.key), place = `${this.pane.name};${zoomed.join(";")}`;
		if (place !== this.place) {
			this.cursorKeys = zoomed;
			this.reveal(zoomed.length - 1);
		}
		this.place = place;
		this.cursor = this.cursorKeys.reduce((spot, key, row) => (this.rows[row] || []).find(({ box }) =>
			box.label.key === key && box.parent === (spot ? spot.box : null)) || spot, null);
		this.showCursor(this.hasCursor);
	}

	// Scrolls so that a row is in view, with room for some of those that grow from it.
	reveal(row) {
		const { scroller } = this, direction = this.growsUp ? -1 : 1;
		const offset = ROW_PIXELS * row - direction * scroller.scrollTop;
		if (offset < 0 || offset > 0.7 * scroller.clientHeight)
			scroller.scrollTop = direction * ROW_PIXELS * Math.max(row - 2, 0);
	}

	showCursor(isShown) {
		this.hasCursor = isShown;
		if (!this.cursor)
			return;
		this.cursor.element.classList.toggle("cursor", Boolean(isShown));
		if (isShown)
			this.viewer.pointAt(this.cursor);
	}

	// Returns the spot to which a key moves the cursor, or undefined if it is no such key.
	target(key) {
		const { cursor, rows } = this, row = rows[cursor.row], index = row.indexOf(cursor);
		const [inward, outward] = this.growsUp ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"];
		switch (key) {
		case inward:
			return (rows[cursor.row + 1] || []).filter(({ box }) => box.parent === cursor.box)
				.sort((a, b) => b.weight - a.weight)[0] || cursor;
		case outward:
			return (rows[cursor.row - 1] || []).find(({ box }) => box === cursor.box.parent) || cursor;
		case "ArrowLeft":
			return row[index - 1] || cursor;
		case "ArrowRight":
			return row[index + 1] || cursor;
		case "Home":
			return rows[0][0];
		case "n": {
			const spots = rows.flat(), start = spots.indexOf(cursor) + 1;
			return [...spots.slice(start), ...spots].find(({ box }) => this.viewer.selection.isMatch.has(box.label)) || cursor;
		}
		}
	}

	// Returns whether the key is one of the graph's.
	press(key) {
		const picks = key === "Enter" || key === " ", spot = this.cursor && (picks ? this.cursor : this.target(key));
		if (!spot)
			return false;
		this.showCursor(false);
		this.cursor = spot;
		this.cursorKeys = spot.box.path.map(({ label }) => label.key);
		this.showCursor(true);
		spot.element.scrollIntoView({ block: "nearest" });
		if (picks)
			this.viewer.zoomTo(spot);
		return true;
	}
}
