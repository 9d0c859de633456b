// SPDX-License-Identifier: GPL-2.0-only
// Adds up one event over time, by what its threads were doing, and draws that as stacked bars.
/* global Kind */
/* exported STATES, Activity */
"use strict";

const STATES = ["running", "waiting", "sleeping"];

// A *track* has an array for each of the states, with a weight for each slot.
class Activity {
	constructor(profile, event) {
		const { frames, tree, cells } = profile;
		this.profile = profile;
		this.event = event;
		this.stateOfFrame = Uint8Array.from(frames, ({ kind, full }) =>
			STATES.indexOf(kind !== Kind.STATE ? "running" : full === "[sleeping]" ? "sleeping" : "waiting"));

		// These have each thread's weight over all the time, and the part of it on a CPU.
		this.total = new Float64Array(profile.threads.length);
		this.running = new Float64Array(profile.threads.length);
		this.hasState = STATES.map(() => false);
		for (let cell = 0; cell < cells.count; cell++) {
			if (cells.event[cell] !== event)
				continue;
			const state = this.stateOfFrame[tree.label[cells.node[cell]]], weight = cells.weight[cell] * cells.length[cell];
			this.hasState[state] = true;
			this.total[cells.thread[cell]] += weight;
			this.running[cells.thread[cell]] += state ? 0 : weight;
		}
		this.hasOffCpu = this.hasState.slice(1).includes(true);
	}

	// Returns @count tracks. trackOf(thread, node) gives a cell's track, or -1 to leave it out.
	spread(count, trackOf) {
		const { timeline: { slots }, tree: { label }, cells } = this.profile, { node, thread, event, slot, length, weight } = cells;
		const tracks = Array.from({ length: count }, () => STATES.map(() => new Float64Array(slots)));
		for (let cell = 0; cell < cells.count; cell++) {
			const track = event[cell] === this.event ? trackOf(thread[cell], node[cell]) : -1;
			if (track < 0)
				continue;
			const weights = tracks[track][this.stateOfFrame[label[node[cell]]]];
			for (let at = slot[cell]; at < slot[cell] + length[cell]; at++)
				weights[at] += weight[cell];
		}
		return tracks;
	}

	// Returns the sum of the arrays in each slot.
	static stack(arrays) {
		return arrays[0].map((weight, slot) => arrays.reduce((sum, one) => sum + one[slot], 0));
	}

	// Each layer is an array of weights and the name of a colour. A bar of @full weight fills the canvas.
	static draw(canvas, layers, full) {
		const pen = canvas.getContext("2d"), style = getComputedStyle(canvas), slots = layers[0].weights.length;
		const sums = Activity.stack(layers.map(({ weights }) => weights)), below = new Float64Array(slots);
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = canvas.clientHeight * devicePixelRatio;
		for (const { weights, colour } of layers) {
			pen.fillStyle = style.getPropertyValue(`--${colour}`);
			weights.forEach((weight, slot) => {
				const left = Math.floor(slot * canvas.width / slots), right = Math.floor((slot + 1) * canvas.width / slots);
				const height = weight && Math.max(1, canvas.height * weight / Math.max(full, sums[slot]));
				below[slot] += height;
				if (height)
					pen.fillRect(left, canvas.height - below[slot], Math.max(right - left, 1), height);
			});
		}
	}
}
