// SPDX-License-Identifier: GPL-2.0-only
// The profile that flame_data.c writes. Its tree has a frame for each line of each function.
/* global Tree, Unpacker */
/* exported Kind, Profile */
"use strict";

const Kind = { NATIVE: 0, INLINED: 1, KERNEL: 2, JIT: 3, THREAD: 4, CUT: 5, EVENT: 6, STATE: 7 };

class Profile {
	constructor(data) {
		this.isDifference = Boolean(data.isDifference);
		this.isAbsolute = Boolean(data.isAbsolute);
		this.hasFullNames = Boolean(data.hasFullNames);
		// An SVG file has these as it was written, and the page has buttons for them.
		this.shape = { byLibrary: data.byLibrary, hidesInlined: data.hidesInlined, hidesInterpreter: data.hidesInterpreter };
		this.legend = data.legend.map(([text, colour]) => ({ text, colour }));
		// A difference has two events: the later profile, and the earlier one.
		this.events = data.events.map(([name, unit]) => ({ name, unit }));
		this.timeline = data.timeline;
		this.threads = (data.threads || [["", "", 0, 0]]).map(([name, process, tid, pid]) => ({
			process: { key: `p${pid}.${process}`, text: `${process} (${pid})` },
			thread: { key: `t${tid}.${name}`, text: data.timeline ? `${name} (${tid})` : name },
		}));
		this.readFrames(data);
		this.readNodes(data);
		this.readCells(data);
	}

	// "name" is what a search looks in, and is empty for a marker. "full" may go on with a file.
	readFrames({ labels, labelCount, texts }) {
		const numbers = new Unpacker(labels), text = () => texts[numbers.next()];
		const root = { full: "all", name: "", short: "", library: "", kind: Kind.THREAD, colour: "#d4d8dd" };
		this.frames = [root];
		while (this.frames.length <= labelCount) {
			const [full, name, short, library, source, language, colour] =
				[text(), text(), text(), text(), text(), text(), text()];
			const isInterpreter = language === "interpreter", script = isInterpreter ? "" : language;
			this.frames.push({
				full, name, short, library, source, colour, isInterpreter, script,
				line: numbers.next(), kind: numbers.next(),
			});
		}
	}

	readNodes({ nodes, nodeCount }) {
		const numbers = new Unpacker(nodes);
		const parent = new Int32Array(nodeCount + 1), label = new Int32Array(nodeCount + 1);
		for (let node = 1; node <= nodeCount; node++) {
			let above = node - 1;
			for (let steps = numbers.next(); steps > 0; steps--)
				above = parent[above];
			parent[node] = above;
			label[node] = numbers.next() + 1;
		}
		this.tree = new Tree(parent, label);
	}

	// A cell has its weight in each of "length" slots of time, from "slot" on.
	readCells({ cells, cellCount: count }) {
		const numbers = new Unpacker(cells), weight = new Float64Array(count);
		const node = new Int32Array(count), thread = new Int32Array(count), event = new Int32Array(count);
		const slot = new Uint16Array(count), length = new Uint16Array(count);
		for (let cell = 0, last = 1; cell < count; cell++) {
			node[cell] = last += numbers.next();
			thread[cell] = numbers.next();
			event[cell] = numbers.next();
			slot[cell] = numbers.next();
			length[cell] = numbers.next();
			weight[cell] = numbers.next();
		}
		this.cells = { count, node, thread, event, slot, length, weight };
	}

	// Adds up one event, from the slot @first up to @limit. Returns the weight of each thread, and
	// that of the stacks that end in each node. The latter has only the threads that are @wanted.
	weigh(chosen, { wanted = this.threads.map(() => true), first = 0, limit = 1 << 16 } = {}) {
		const { count, node, thread, event, slot, length, weight } = this.cells;
		const stacks = new Float64Array(this.tree.size), threads = new Float64Array(this.threads.length);
		for (let cell = 0; cell < count; cell++) {
			const slots = Math.min(slot[cell] + length[cell], limit) - Math.max(slot[cell], first);
			if (event[cell] !== chosen || slots <= 0)
				continue;
			threads[thread[cell]] += slots * weight[cell];
			if (wanted[thread[cell]])
				stacks[node[cell]] += slots * weight[cell];
		}
		return { stacks, threads };
	}
}
