// SPDX-License-Identifier: GPL-2.0-only
// Works out what a state shows: its graphs, and the samples that its zoom and its search choose.
//
// A *side* is a set of weights. A profile has only "after". A difference also has "before", and
// "gone", which is the stacks of "before" that end in a frame that "after" lacks.
/* global Address, Search, Weights */
/* exported SampleSelection */
"use strict";

function mapSides(sides, change) {
	return Object.fromEntries(Object.entries(sides).map(([side, value]) => [side, change(value)]));
}

class SampleSelection {
	// For each side but "gone", @stacks has the weights of the profile's own nodes.
	constructor(shape, stacks, state) {
		this.shape = shape;
		this.stacks = stacks;
		this.whole = mapSides(stacks, (one) => shape.weigh(one));
		const { after, before } = this.whole;
		if (before)
			this.whole.gone = new Weights(shape.tree, before.self.map((weight, node) => after.total[node] ? 0 : weight));
		this.side = before && ["before", "gone"].includes(state.side) ? state.side : "after";

		this.around = state.function ? shape.around(this.findFamily(state.function)) : null;
		this.zoomedPane = state.pane === "callers" ? "callers" : "callees";
		const root = this.around ? this.around[this.zoomedPane] : state.invert ? shape.invertedRoot : shape.root;
		this.zoomed = this.follow(root, state.zoom);
		// These mark the shape's nodes whose stacks are chosen, or are null if all are.
		this.marks = this.around || this.zoomed.parent ? this.zoomed.mark() : null;
		this.chosen = mapSides(this.whole, (weights) => weights.within(this.marks));

		this.search = new Search(state.search || "");
		this.isMatch = new Set(shape.labels.filter((label, index) => index && this.search.matches(label)));
		this.found = this.search.query ? this.find(this.search) : null;
	}

	findFamily(name) {
		const label = this.shape.labels.find(({ family }) => Address.abbreviate(family) === name);
		return label ? label.family : name;
	}

	// Goes as far along the keys as there are samples. The "after" graph has what is gone beside it.
	follow(root, keys) {
		const sides = this.side === "after" && this.whole.gone && !this.around ? ["after", "gone"] : [this.side];
		let box = root;
		for (const key of keys) {
			const child = box.children.find(({ label }) => label.key === key || Address.abbreviate(label.key) === key);
			if (!child || !sides.some((side) => child.weigh(this.whole[side])))
				break;
			box = child;
		}
		return box;
	}

	// Each pane is a graph, with the box that it is zoomed to, and the side that gives its widths.
	get panes() {
		const { around, zoomed, side, whole, chosen } = this;
		if (around) {
			return ["callers", "callees"].map((name) => name === this.zoomedPane ?
				{ name, side, zoomed, sides: whole } : { name, side, zoomed: around[name], sides: chosen });
		}
		const sides = side === "after" && whole.gone ? ["after", "gone"].filter((one) => chosen[one].sum) : [side];
		return (sides.length ? sides : [side]).map((one) => ({ name: one, side: one, zoomed, sides: whole }));
	}

	// Whether the stacks that end in one of the profile's own nodes are in the zoom.
	isChosen(node) {
		const { marks, shape: { nodeOf } } = this;
		return !marks || marks[nodeOf ? nodeOf[node] : node] === 1;
	}

	// Marks the profile's nodes whose stacks have a match. As in a report, hidden frames count.
	find(search) {
		const { profile, labels, labelOfFrame } = this.shape;
		const isMatch = profile.frames.map((frame, index) =>
			search.matches(frame) || (labels[labelOfFrame[index]].isLibrary && search.matches(labels[labelOfFrame[index]])));
		return profile.tree.findInnermost(isMatch);
	}

	// Returns the chosen weight of "after" or "before" among the stacks that find() has marked.
	weighFound(found, side) {
		const stacks = this.stacks[side];
		let sum = 0;
		for (let node = 0; node < stacks.length; node++) {
			if (stacks[node] && found[node] && this.isChosen(node))
				sum += stacks[node];
		}
		return sum;
	}
}
