// SPDX-License-Identifier: GPL-2.0-only
// The profile that page_data.c writes, and the sums of the part of it that is chosen.
/* global matcher, matchedWeight */
/* exported Kind, Model */
"use strict";

const Kind = { NATIVE: 0, INLINED: 1, KERNEL: 2, JIT: 3, THREAD: 4, CUT: 5, EVENT: 6, STATE: 7 };

class Model {
	constructor(data, hidesInterpreter) {
		this.title = data.title;
		this.facts = data.facts;
		this.timeline = data.timeline;
		this.events = data.events.map(([name, unit]) => ({ name, unit }));
		this.threads = data.threads.map(([name, process, tid, pid]) => ({
			process: { key: `p${pid} ${process}`, text: `${process} (${pid})` },
			thread: { key: `t${tid} ${name}`, text: process ? `${name} (${tid})` : name },
		}));
		this.legend = data.legend.map(([text, , , colour]) => ({ text, colour }));
		this.labels = data.labels.map(([text, file, kind, colour, language]) => {
			const isInterpreter = language === "interpreter", script = isInterpreter ? undefined : language;
			return { text, file, kind, colour, isInterpreter, script, key: `${kind} ${text} ${script && file}` };
		});
		this.hasScript = this.labels.some((label) => label.script);
		// Each cell is five numbers: a node, a thread, a slot, an event and a weight.
		this.cells = Float64Array.from(data.cells);
		this.readNodes(data.nodes);
		if (hidesInterpreter && this.hasScript)
			this.dropInterpreter();
	}

	// Rebuilds the tree without the interpreter's frames. A stack that has no script's frame keeps them.
	dropInterpreter() {
		const root = { depth: -1, children: new Map() }, places = [], nodes = [];
		const childOf = (parent, label) => parent.children.get(label) ||
			parent.children.set(label, { label, depth: parent.depth + 1, children: new Map() }).get(label);
		this.label.forEach((label, node) => {
			const { whole, short } = places[this.parent[node]] || { whole: root, short: root };
			const { isInterpreter, script } = this.labels[label];
			places[node] = {
				whole: whole && !script ? childOf(whole, label) : null,
				short: isInterpreter ? short : childOf(short, label),
			};
		});

		const textOf = (node) => this.labels[node.label].text;
		for (const waiting = [root]; waiting.length;) {
			const next = waiting.pop();
			next.number = nodes.length / 2;
			if (next !== root)
				nodes.push(next.depth, next.label);
			for (const child of [...next.children.values()].sort((a, b) => textOf(a) < textOf(b) ? 1 : -1))
				waiting.push(child);
		}
		for (let at = 0; at < this.cells.length; at += 5) {
			const { whole, short } = places[this.cells[at]];
			this.cells[at] = (whole || short).number;
		}
		this.readNodes(nodes);
	}

	// The nodes come depth first, so a node's descendants are those up to its end.
	readNodes(nodes) {
		const count = nodes.length / 2, path = [];
		this.label = new Int32Array(count);
		this.parent = new Int32Array(count);
		this.end = new Int32Array(count).fill(count);
		for (let node = 0; node < count; node++) {
			while (path.length > nodes[2 * node])
				this.end[path.pop()] = node;
			this.label[node] = nodes[2 * node + 1];
			this.parent[node] = path.length ? path[path.length - 1] : -1;
			path.push(node);
		}
	}

	// Returns the weight of each event, or of each thread in one event.
	weigh(event) {
		const { cells } = this, byThread = event !== undefined;
		const sums = new Float64Array(byThread ? this.threads.length : this.events.length);
		for (let at = 0; at < cells.length; at += 5) {
			if (!byThread || cells[at + 3] === event)
				sums[cells[at + (byThread ? 1 : 3)]] += cells[at + 4];
		}
		return sums;
	}

	// @who is a process's or a thread's key, or "" for all. The slots are from @first to @last.
	choose(event, who, first, last) {
		const { cells, parent } = this;
		const wanted = this.threads.map((one) => !who || one.process.key === who || one.thread.key === who);
		this.unit = this.events[event].unit;
		this.self = new Float64Array(parent.length);
		this.slots = new Float64Array(this.timeline ? this.timeline.slots : 1);
		this.sum = 0;
		for (let at = 0; at < cells.length; at += 5) {
			if (cells[at + 3] !== event || !wanted[cells[at + 1]])
				continue;
			const slot = cells[at + 2], weight = cells[at + 4];
			this.slots[slot] += weight;
			if (slot >= first && slot <= last) {
				this.self[cells[at]] += weight;
				this.sum += weight;
			}
		}
		this.total = this.self.slice();
		for (let node = parent.length - 1; node >= 0; node--) {
			if (parent[node] >= 0)
				this.total[parent[node]] += this.total[node];
		}
		this.addUpFunctions();
	}

	// Under recursion, a stack counts once towards a function's total.
	addUpFunctions() {
		const covered = new Int32Array(this.labels.length);
		this.functions = this.labels.map((label) => ({ label, self: 0, total: 0 }));
		for (let node = 0; node < this.label.length; node++) {
			const label = this.label[node];
			this.functions[label].self += this.self[node];
			if (node >= covered[label]) {
				this.functions[label].total += this.total[node];
				covered[label] = this.end[node];
			}
		}
	}

	// Marks the labels that match, and returns the weight of the stacks that have one.
	search(query) {
		const matches = matcher(query);
		for (const label of this.labels)
			label.matches = matches(label.text);
		return matchedWeight(0, this.label.length, {
			isMatch: (node) => this.labels[this.label[node]].matches,
			weightOf: (node) => this.total[node],
			endOf: (node) => this.end[node],
		});
	}

	// The weights of an event that is timed are in nanoseconds.
	amount(weight) {
		if (this.unit !== "us")
			return `${weight.toLocaleString("en")} ${weight === 1 ? this.unit.slice(0, -1) : this.unit}`;
		const [size, unit] = weight >= 1e9 ? [1e9, "s"] : weight >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
		return `${(weight / size).toLocaleString("en", { maximumFractionDigits: 2 })} ${unit}`;
	}

	percent(weight) {
		return `${(100 * weight / (this.sum || 1)).toFixed(1)}%`;
	}
}
