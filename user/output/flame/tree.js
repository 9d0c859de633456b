// SPDX-License-Identifier: GPL-2.0-only
// A tree of stacks, and the weights of its nodes. It may have millions, so it lies in typed arrays.
/* exported Tree, Weights */
"use strict";

// Node 0 is the root, and each other node comes after its parent. As a link, 0 means none.
class Tree {
	constructor(parent, label) {
		this.size = parent.length;
		this.parent = parent;
		this.label = label;
	}

	// The links are made on first use.
	get links() {
		if (!this.madeLinks) {
			const firstChild = new Int32Array(this.size), nextSibling = new Int32Array(this.size);
			for (let node = this.size - 1; node > 0; node--) {
				nextSibling[node] = firstChild[this.parent[node]];
				firstChild[this.parent[node]] = node;
			}
			this.madeLinks = { firstChild, nextSibling };
		}
		return this.madeLinks;
	}

	// Marks the nodes that have no ancestor of their own class. Under recursion, only these count
	// towards a total. @classes has a number below its own length for each label.
	findOutermost(classes) {
		const { parent, label } = this, { firstChild, nextSibling } = this.links;
		const isOutermost = new Uint8Array(this.size), open = new Int32Array(classes.length);
		for (let node = 0; ;) {
			isOutermost[node] = open[classes[label[node]]]++ === 0;
			if (firstChild[node]) {
				node = firstChild[node];
				continue;
			}
			for (; node && !nextSibling[node]; node = parent[node])
				open[classes[label[node]]]--;
			if (!node)
				return isOutermost;
			open[classes[label[node]]]--;
			node = nextSibling[node];
		}
	}

	// Gives each node the innermost one on its stack whose label is marked, or else 0.
	findInnermost(isMarked) {
		const { parent, label } = this, innermost = new Int32Array(this.size);
		for (let node = 1; node < this.size; node++)
			innermost[node] = isMarked[label[node]] ? node : innermost[parent[node]];
		return innermost;
	}
}

class Weights {
	// @self has the weight of the stacks that end in each node.
	constructor(tree, self) {
		const { parent } = tree, total = self.slice();
		for (let node = tree.size - 1; node > 0; node--)
			total[parent[node]] += total[node];
		this.tree = tree;
		this.self = self;
		this.total = total;
		this.sum = total[0];
	}

	// Keeps the stacks that end in a marked node. With no marks, it keeps all.
	within(marks) {
		if (!marks)
			return this;
		const self = this.self.slice();
		for (let node = 0; node < self.length; node++)
			self[node] *= marks[node];
		return new Weights(this.tree, self);
	}
}
