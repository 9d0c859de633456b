// SPDX-License-Identifier: GPL-2.0-only
// Keeps the state of a view in the fragment of its address, as in #zoom=main;parse&search=alloc.
// Each step is an entry in the browser's history, and holds the steps before it for undo().
/* exported Address */
"use strict";

class Address {
	// @onChange is called whenever the state has changed.
	constructor(onChange) {
		this.onChange = onChange;
		this.read();
		window.addEventListener("popstate", () => {
			this.read();
			onChange();
		});
	}

	// A link may have been cut short, in the middle of an escape.
	static decode(text) {
		try {
			return decodeURIComponent(text);
		} catch {
			return text;
		}
	}

	// Mail and chat programs take a last parenthesis or star for their own.
	static encode(text) {
		return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
	}

	// A state has a list for "zoom", and a text for each other key that is set.
	static parse(fragment) {
		const state = { zoom: [] };
		for (const [, key, value] of fragment.matchAll(/([a-z-]+)=([^&]+)/g))
			state[key] = key === "zoom" ? value.split(";").map(Address.decode) : Address.decode(value);
		return state;
	}

	static format(state) {
		return Object.keys(state).sort().filter((key) => state[key] && state[key].length)
			.map((key) => `${key}=${[].concat(state[key]).map(Address.encode).join(";")}`).join("&");
	}

	// Returns what stands for a label's key in an address. A C++ name can have thousands of characters.
	static abbreviate(key) {
		const MOST = 60, KEPT = 24, characters = [...key];
		if (characters.length <= MOST)
			return key;
		const hash = characters.reduce((sum, one) => Math.imul(sum ^ one.codePointAt(0), 0x01000193), 0);
		return `${characters.slice(0, KEPT).join("")}~${(hash >>> 0).toString(36)}`;
	}

	read() {
		clearTimeout(this.retry);
		this.state = Address.parse(location.hash);
		this.earlier = history.state || [];
		this.control = null;
	}

	// A browser limits how often the address may change, and a sandboxed frame cannot change it at all.
	write(method) {
		const RETRY_MS = 1000, fragment = Address.format(this.state);
		clearTimeout(this.retry);
		try {
			history[method](this.earlier, "", `${location.href.split("#")[0]}#${fragment}`);
		} catch {
			// The view goes on without its address until the next try.
		}
		if (location.hash.slice(1) !== fragment)
			this.retry = setTimeout(() => this.write(method), RETRY_MS);
	}

	// Changes by the same @control, such as the letters of a search, are one step until endStep().
	change(changes, control = null) {
		const MOST_STEPS = 50, before = Address.format(this.state), isSameStep = control && control === this.control;
		this.state = { ...this.state, ...changes };
		if (Address.format(this.state) === before)
			return;
		if (!isSameStep)
			this.earlier = [...this.earlier, before].slice(-MOST_STEPS);
		this.control = control;
		this.write(isSameStep ? "replaceState" : "pushState");
		this.onChange();
	}

	endStep() {
		this.control = null;
	}

	// A view that came from a link has no steps behind it, and is widened one part at a time.
	widened() {
		const { state } = this, key = ["search", "zoom", "function", "range", "thread"].find((one) => state[one] && state[one].length);
		return key ? { ...state, [key]: key === "zoom" ? state.zoom.slice(0, -1) : "" } : state;
	}

	undo() {
		const before = Address.format(this.state);
		this.state = this.earlier.length ? Address.parse(this.earlier[this.earlier.length - 1]) : this.widened();
		this.earlier = this.earlier.slice(0, -1);
		this.control = null;
		this.write(Address.format(this.state) === before ? "replaceState" : "pushState");
		this.onChange();
	}
}
