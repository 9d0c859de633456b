// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. Only frames that are wide enough to see are worked out, or drawn.
/* global Kind */
/* exported colourOf, Graph */
"use strict";

function spread(text, range) {
	let hash = 7;
	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 16777619);
	return (hash >>> 8) % range;
}

// User code takes its hue from its file, so that a library stands out as one band.
function colourOf({ text, file, kind }) {
	const shade = spread(text, 9);
	const hue = kind === Kind.JIT || file === "[java]" ? 105 + spread(text, 30) : 10 + spread(file, 40);
	switch (kind) {
	case Kind.NATIVE: return `hsl(${hue},88%,${64 + shade}%)`;
	case Kind.INLINED: return `hsl(${hue},75%,${82 + shade / 2}%)`;
	case Kind.KERNEL: return `hsl(205,62%,${68 + shade}%)`;
	case Kind.JIT: return `hsl(${hue},52%,${60 + shade}%)`;
	case Kind.CUT: return "#d5a6e8";
	case Kind.STATE: return text.includes("sleeping") ? "#b7dfc2" : "#f3e08a";
	default: return "#d4d8dd";
	}
}

class Graph {
	constructor(element, onZoom, onHover) {
		this.element = element;
		this.boxes = new WeakMap();
		// The labels' keys from the root to the frame that is zoomed to. They outlast the data.
		this.path = [];
		element.addEventListener("click", ({ target }) => {
			let box = this.boxes.get(target);
			if (!box)
				return;
			for (this.path = []; box.parent; box = box.parent)
				this.path.unshift(box.label.key);
			onZoom();
		});
		element.addEventListener("mouseover", ({ target }) => onHover(this.boxes.get(target)));
		element.addEventListener("mouseleave", () => onHover());
	}

	show(model, inverted) {
		this.model = model;
		this.inverted = inverted;
		this.root = { label: { text: "all", file: "", kind: Kind.THREAD }, weight: model.sum, node: -1 };
	}

	callees(box) {
		const { end, total, label, labels } = this.model, children = [];
		const limit = box.node < 0 ? end.length : end[box.node];
		for (let node = box.node + 1; node < limit; node = end[node]) {
			if (total[node])
				children.push({ parent: box, label: labels[label[node]], weight: total[node], node });
		}
		return children;
	}

	// A box of the inverted graph lists, for each stack that it has, its node and its weight.
	callers(box) {
		const { self, parent, label, labels } = this.model, children = new Map();
		const add = (node, weight) => {
			let child = children.get(label[node]);
			if (!child) {
				child = { parent: box, label: labels[label[node]], weight: 0, stacks: [] };
				children.set(label[node], child);
			}
			child.weight += weight;
			child.stacks.push(node, weight);
		};
		if (!box.parent)
			self.forEach((weight, node) => weight && add(node, weight));
		for (let at = 0; box.stacks && at < box.stacks.length; at += 2) {
			if (parent[box.stacks[at]] >= 0)
				add(parent[box.stacks[at]], box.stacks[at + 1]);
		}
		box.stacks = null;
		return [...children.values()].sort((a, b) => b.weight - a.weight);
	}

	children(box) {
		box.children = box.children || (this.inverted ? this.callers(box) : this.callees(box));
		return box.children;
	}

	add(to, box, row, left, width, isOuter) {
		const frame = to.appendChild(document.createElement("div")), { label } = box;
		label.colour = label.colour || colourOf(label);
		frame.className = `frame${label.matches ? " match" : ""}${isOuter ? " outer" : ""}`;
		frame.style.cssText = `top:${20 * row}px;left:${left}px;width:${width}px;background:${label.colour}`;
		if (width > 24)
			frame.textContent = label.text;
		this.boxes.set(frame, box);
	}

	draw() {
		const MOST_FRAMES = 6000, LEAST_PIXELS = 1.5;
		const frames = document.createDocumentFragment(), width = this.element.clientWidth;
		let focus = this.root, row = 0;
		for (const key of this.path) {
			const next = this.children(focus).find((box) => box.label.key === key);
			if (!next)
				break;
			this.add(frames, focus, row++, 0, width, true);
			focus = next;
		}

		const scale = width / focus.weight;
		let level = focus.weight ? [{ box: focus, left: 0 }] : [], drawn = 0;
		for (; level.length; row++) {
			// A crowded graph gives up its narrowest frames, and never its depth.
			const least = LEAST_PIXELS * (1 + 8 * Math.floor(drawn / MOST_FRAMES)), next = [];
			for (const { box, left } of level) {
				let at = left;
				this.add(frames, box, row, left, box.weight * scale, false);
				for (const child of this.children(box)) {
					if (child.weight * scale >= Math.min(least, width / 4))
						next.push({ box: child, left: at });
					at += child.weight * scale;
				}
			}
			drawn += level.length;
			level = next;
		}
		this.element.style.height = `${20 * Math.max(row, 1)}px`;
		this.element.replaceChildren(row ? frames : "There are no samples here.");
	}
}
