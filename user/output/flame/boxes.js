// SPDX-License-Identifier: GPL-2.0-only
// The boxes of a flame graph. A box stands for a set of stacks, so it has a weight under any
// choice of samples. Its children are worked out on first use, since few are ever wide enough to see.
/* exported CalleeBox, CallerBox */
"use strict";

class Box {
	constructor(shape, parent, label) {
		this.shape = shape;
		this.parent = parent;
		this.label = label;
	}

	get children() {
		if (!this.madeChildren)
			this.madeChildren = this.makeChildren();
		return this.madeChildren;
	}

	// The boxes from the root down to this one.
	get path() {
		const path = [];
		for (let box = this; box; box = box.parent)
			path.push(box);
		return path.reverse();
	}
}

// Its children are what it calls, in the order of their names. It has all the stacks through @nodes.
class CalleeBox extends Box {
	constructor(shape, parent, label, nodes) {
		super(shape, parent, label);
		this.nodes = nodes;
	}

	makeChildren() {
		const { shape } = this, { label, links: { firstChild, nextSibling } } = shape.tree, children = new Map();
		for (const node of this.nodes) {
			for (let child = firstChild[node]; child; child = nextSibling[child]) {
				if (!children.has(label[child]))
					children.set(label[child], new CalleeBox(shape, this, shape.labels[label[child]], []));
				children.get(label[child]).nodes.push(child);
			}
		}
		return [...children.values()].sort((a, b) => a.label.full < b.label.full ? -1 : Number(a.label.full > b.label.full));
	}

	weigh({ total }) {
		let sum = 0;
		for (const node of this.nodes)
			sum += total[node];
		return sum;
	}

	// Marks the nodes in which its stacks end.
	mark() {
		const { size, parent } = this.shape.tree, marks = new Uint8Array(size);
		for (const node of this.nodes)
			marks[node] = 1;
		for (let node = 1; node < size; node++)
			marks[node] |= marks[parent[node]];
		return marks;
	}
}

// Its children are its callers, the heaviest first. For each stack, it has the leaf and the node
// that comes next on the way to the root.
class CallerBox extends Box {
	constructor(shape, parent, label, leaves, callers) {
		super(shape, parent, label);
		this.leaves = leaves;
		this.callers = callers;
		this.sortsByWeight = true;
	}

	makeChildren() {
		const { shape } = this, { label, parent } = shape.tree, children = new Map();
		this.callers.forEach((node, index) => {
			if (!node)
				return;
			if (!children.has(label[node]))
				children.set(label[node], new CallerBox(shape, this, shape.labels[label[node]], [], []));
			const child = children.get(label[node]);
			child.leaves.push(this.leaves[index]);
			child.callers.push(parent[node]);
		});
		return [...children.values()];
	}

	weigh({ self }) {
		let sum = 0;
		for (const leaf of this.leaves)
			sum += self[leaf];
		return sum;
	}

	mark() {
		const marks = new Uint8Array(this.shape.tree.size);
		for (const leaf of this.leaves)
			marks[leaf] = 1;
		return marks;
	}
}
