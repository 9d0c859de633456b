// SPDX-License-Identifier: GPL-2.0-only
// The search, the zoom and the keys of a flame graph, which the SVG file and the HTML page share.
// Their colours are shared too, and come from colours.c.
/* exported matcher, matchedWeight, Zoom, bindKeys */
"use strict";

// Returns a test for names. Case matters only if the query has a capital letter.
function matcher(query) {
	let pattern = null;
	try {
		pattern = new RegExp(query, query === query.toLowerCase() ? "i" : "");
	} catch {
		// A C++ name is often no valid pattern, or not one that matches itself. So the plain
		// text is always looked for too.
	}
	return (name) => query !== "" && (name.includes(query) || (pattern !== null && pattern.test(name)));
}

// Returns the weight of the stacks that have a match. The nodes from @first up to @limit are in
// depth-first order, and endOf() gives the first node after one's descendants.
function matchedWeight(first, limit, { isMatch, weightOf, endOf }) {
	let sum = 0;
	for (let node = first; node < limit;) {
		const hit = isMatch(node);
		sum += hit ? weightOf(node) : 0;
		node = hit ? endOf(node) : node + 1;
	}
	return sum;
}

// A box is a frame of the graph. It has a parent unless it is the root, a key that tells it from its
// siblings, a weight, and an offset, which is the weight of what lies to its left on its parent.
class Zoom {
	constructor() {
		this.reset();
	}

	// The path has the keys from the root to the box that is zoomed to. It outlasts the boxes.
	reset() {
		this.path = [];
	}

	get isZoomed() {
		return this.path.length > 0;
	}

	to(box) {
		for (this.reset(); box.parent; box = box.parent)
			this.path.unshift(box.key);
	}

	// Calls paint(box, { row, left, width, isOuter }) for each box that is at least @least wide, in
	// a graph that is @width wide. An outer box is a caller of the one that is zoomed to. Returns
	// the number of rows.
	layOut(root, { width, least, childrenOf, paint }) {
		const MOST_BOXES = 6000;
		let focus = root, row = 0;
		for (const key of this.path) {
			const next = childrenOf(focus).find((box) => box.key === key);
			if (!next)
				break;
			paint(focus, { row: row++, left: 0, width, isOuter: true });
			focus = next;
		}

		const scale = width / focus.weight;
		let level = focus.weight ? [{ box: focus, left: 0 }] : [], painted = 0;
		for (; level.length; row++) {
			// A crowded graph gives up its narrowest boxes, and never its depth.
			const needed = Math.min(least * (1 + 8 * Math.floor(painted / MOST_BOXES)), width / 4);
			const next = [];
			for (const { box, left } of level) {
				paint(box, { row, left, width: box.weight * width / focus.weight, isOuter: false });
				for (const child of childrenOf(box)) {
					if (child.weight * scale >= needed)
						next.push({ box: child, left: left + child.offset * scale });
				}
			}
			painted += level.length;
			level = next;
		}
		return row;
	}
}

// "/" and Ctrl-F go to the search box, and Esc empties it and calls @onReset.
function bindKeys(searchBox, onReset) {
	window.addEventListener("keydown", (event) => {
		const isChord = event.ctrlKey || event.metaKey;
		if (event.key === "Escape") {
			searchBox.value = "";
			searchBox.blur();
			onReset();
		} else if (event.target !== searchBox && event.key === (isChord ? "f" : "/")) {
			event.preventDefault();
			searchBox.focus();
		}
	});
}
