// SPDX-License-Identifier: GPL-2.0-only
// The tree that is shown: the profile's, with its frames merged into functions or libraries, and
// less those that are hidden. It follows the same rules as labels.c.
/* global Kind, Tree, Weights, CalleeBox, CallerBox */
/* exported Shape */
"use strict";

const SUFFIXES = ["", "_[i]", "_[k]", "_[j]", "_[t]", "", "", ""];

// Finds or adds a node by its parent and its label, in a hash table of node numbers.
class TreeBuilder {
	constructor(most) {
		this.parent = new Int32Array(most);
		this.label = new Int32Array(most);
		this.size = 1;
		this.table = new Int32Array(2 ** Math.ceil(Math.log2(2 * most)));
	}

	child(parent, label) {
		const { table } = this, mask = table.length - 1, hash = Math.imul(Math.imul(parent, 0x9e3779b1) + label, 0x85ebca6b);
		let at = (hash ^ hash >>> 15) & mask;
		for (; table[at]; at = (at + 1) & mask) {
			if (this.parent[table[at]] === parent && this.label[table[at]] === label)
				return table[at];
		}
		this.parent[this.size] = parent;
		this.label[this.size] = label;
		table[at] = this.size;
		return this.size++;
	}

	finish() {
		return new Tree(this.parent.slice(0, this.size), this.label.slice(0, this.size));
	}
}

class Shape {
	constructor(profile, options) {
		this.profile = profile;
		this.options = options;
		this.makeLabels();
		// "nodeOf" gives a node here for each of the profile's. It is null if the trees are the same.
		this.tree = profile.tree;
		this.nodeOf = null;
		if (this.labels.length < profile.frames.length || Object.values(options).includes(true))
			this.mergeNodes();
		this.root = new CalleeBox(this, null, this.labels[0], [0]);
	}

	// A label's key tells it from all others. Its family has a function's inlined copies too.
	labelOf(frame) {
		const { full, name, short, library, kind, colour, script, source } = frame;
		if (this.options.byLibrary && library) {
			return {
				key: library, family: library, full: library, text: library, name: library, short: library,
				kind: Kind.NATIVE, colour, isLibrary: true,
			};
		}
		return {
			key: full + SUFFIXES[kind] + (script ? source : ""),
			family: kind === Kind.THREAD ? full + SUFFIXES[kind] : full,
			text: short + full.slice(name.length),
			place: script && source ? source : library,
			full, name, short, kind, colour, script,
		};
	}

	makeLabels() {
		const numbers = new Map();
		this.labels = [];
		this.labelOfFrame = Int32Array.from(this.profile.frames, (frame, index) => {
			// The root is called "all", and so may a thread be.
			const label = this.labelOf(frame), key = index ? label.key : "";
			if (!numbers.has(key))
				numbers.set(key, this.labels.push(label) - 1);
			const known = this.labels[numbers.get(key)];
			known.hasOtherPlaces = known.hasOtherPlaces || known.place !== label.place;
			return numbers.get(key);
		});
	}

	// A stack that has no frame of a script keeps its interpreter's, so each node has two places.
	mergeNodes() {
		const { frames, tree: { size, parent, label } } = this.profile, { hidesInlined, hidesInterpreter } = this.options;
		const builder = new TreeBuilder(hidesInterpreter ? 2 * size : size);
		const step = (from, frame) => {
			const shown = this.labelOfFrame[frame];
			if (hidesInlined && frames[frame].kind === Kind.INLINED)
				return from;
			return builder.label[from] === shown && this.labels[shown].isLibrary ? from : builder.child(from, shown);
		};
		const hasScript = new Uint8Array(size), withoutInterpreter = new Int32Array(hidesInterpreter ? size : 0);
		const nodeOf = new Int32Array(size);
		for (let node = 1; node < size; node++) {
			if (hidesInterpreter) {
				const frame = frames[label[node]], above = withoutInterpreter[parent[node]];
				hasScript[node] = hasScript[parent[node]] || Boolean(frame.script);
				withoutInterpreter[node] = frame.isInterpreter ? above : step(above, label[node]);
			}
			nodeOf[node] = hasScript[node] ? withoutInterpreter[node] : step(nodeOf[parent[node]], label[node]);
		}
		this.tree = builder.finish();
		this.nodeOf = nodeOf;
	}

	// @stacks has a weight for each of the profile's nodes.
	weigh(stacks) {
		const { nodeOf, tree } = this;
		if (!nodeOf)
			return new Weights(tree, stacks);
		const self = new Float64Array(tree.size);
		for (let node = 0; node < stacks.length; node++)
			self[nodeOf[node]] += stacks[node];
		return new Weights(tree, self);
	}

	// Returns the nodes in which some stack ends.
	get leaves() {
		if (!this.foundLeaves) {
			const { count, node } = this.profile.cells, { nodeOf } = this, isLeaf = new Uint8Array(this.tree.size);
			for (let cell = 0; cell < count; cell++)
				isLeaf[nodeOf ? nodeOf[node[cell]] : node[cell]] = 1;
			this.foundLeaves = [];
			isLeaf.forEach((is, leaf) => is && this.foundLeaves.push(leaf));
		}
		return this.foundLeaves;
	}

	get invertedRoot() {
		if (!this.madeInvertedRoot)
			this.madeInvertedRoot = new CallerBox(this, null, this.labels[0], this.leaves, this.leaves);
		return this.madeInvertedRoot;
	}

	// Returns the roots of a function's two graphs. The callers are those of its innermost call, as
	// in "report --callers", and the callees those of its outermost, so recursion shows in both.
	around(family) {
		if (this.lastAround && this.lastAround.family === family)
			return this.lastAround;
		const { labels, tree } = this, isMember = labels.map((one, index) => index > 0 && one.family === family);
		const label = labels[isMember.indexOf(true)] || this.labelOf({ ...labels[0], full: family, kind: Kind.NATIVE });
		const innermost = tree.findInnermost(isMember), outermost = [];
		const leaves = this.leaves.filter((leaf) => innermost[leaf]);
		for (let node = 1; node < tree.size; node++) {
			if (innermost[node] === node && !innermost[tree.parent[node]])
				outermost.push(node);
		}
		this.lastAround = {
			family, label, isMember,
			callers: new CallerBox(this, null, label, leaves, leaves.map((leaf) => tree.parent[innermost[leaf]])),
			callees: new CalleeBox(this, null, label, outermost),
		};
		return this.lastAround;
	}
}
