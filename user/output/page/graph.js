// SPDX-License-Identifier: GPL-2.0-only
// The flame graph. Only frames that are wide enough to see are worked out, or drawn.
/* global Kind, Zoom */
/* exported Graph */
"use strict";

class Graph {
	constructor(element, onZoom, onHover) {
		this.element = element;
		this.boxes = new WeakMap();
		this.zoom = new Zoom();
		element.addEventListener("click", ({ target }) => {
			if (!this.boxes.has(target))
				return;
			this.zoom.to(this.boxes.get(target));
			onZoom();
		});
		element.addEventListener("mouseover", ({ target }) => onHover(this.boxes.get(target)));
		element.addEventListener("mouseleave", () => onHover());
	}

	show(model, inverted) {
		const label = { text: "all", file: "", kind: Kind.THREAD, colour: "#d4d8dd" };
		this.model = model;
		this.inverted = inverted;
		this.root = { label, weight: model.sum, node: -1 };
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
		if (box.children)
			return box.children;
		let offset = 0;
		box.children = this.inverted ? this.callers(box) : this.callees(box);
		for (const child of box.children) {
			child.key = child.label.key;
			child.offset = offset;
			offset += child.weight;
		}
		return box.children;
	}

	add(to, box, { row, left, width, isOuter }) {
		const frame = to.appendChild(document.createElement("div")), { label } = box;
		frame.className = `frame${label.matches ? " match" : ""}${isOuter ? " outer" : ""}`;
		frame.style.cssText = `top:${20 * row}px;left:${left}px;width:${width}px;background:${label.colour}`;
		if (width > 24)
			frame.textContent = label.text;
		this.boxes.set(frame, box);
	}

	draw() {
		const LEAST_PIXELS = 1.5, frames = document.createDocumentFragment();
		const rows = this.zoom.layOut(this.root, {
			width: this.element.clientWidth,
			least: LEAST_PIXELS,
			childrenOf: (box) => this.children(box),
			paint: (box, place) => this.add(frames, box, place),
		});
		this.element.style.height = `${20 * Math.max(rows, 1)}px`;
		this.element.replaceChildren(rows ? frames : "There are no samples here.");
	}
}
