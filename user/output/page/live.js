// SPDX-License-Identifier: GPL-2.0-only
// Keeps a live page up to date, and says so when it is not. It never gives up on its server.
/* global byId */
/* exported Live */
"use strict";

const POLL_MS = 1000;
// A server that has not answered for this long has let the page go stale, and later the request is made anew.
const STALE_MS = 4000, GIVE_UP_MS = 60000;

class Live {
	constructor(address, page) {
		this.address = address;
		this.page = page;
		this.updated = Date.now();
		this.fault = "";
		byId("live").hidden = byId("pause").hidden = false;
		byId("pause").addEventListener("click", () => {
			this.isPaused = !this.isPaused;
			this.show();
		});
		// A click would be lost if its frame were replaced while the button is down.
		for (const name of ["pointerdown", "pointerup", "pointercancel", "pointermove"])
			window.addEventListener(name, ({ buttons, target }) => this.notePointer(buttons, target));
		this.show();
		setTimeout(() => this.poll(), POLL_MS);
	}

	// An open list keeps the release of the button to itself.
	notePointer(buttons, target) {
		this.isClicking = buttons === 1 && target.localName !== "select";
	}

	show() {
		const { fault, isPaused, page: { hasEnded } } = this, time = new Date(this.updated).toLocaleTimeString("en-GB");
		const [kind, text] = isPaused ? ["paused", `Paused at ${time}`] : fault ? ["stale", `Stale since ${time}: ${fault}`] :
			hasEnded ? ["ended", "The recording has ended"] : ["live", "Live"];
		byId("pause").setAttribute("aria-pressed", Boolean(isPaused));
		byId("live").className = kind;
		if (byId("live").textContent !== text)
			byId("live").textContent = text;
	}

	setFault(fault) {
		this.fault = fault;
		this.show();
	}

	// Returns "", or what went wrong.
	async update(signal) {
		let reply;
		try {
			reply = await fetch(this.address, { signal });
		} catch {
			return signal.aborted ? "the server does not answer" : "the server has stopped, or cannot be reached";
		}
		if (reply.status === 403)
			return "another server runs here now; open the address that it printed";
		if (!reply.ok)
			return `the server answers with error ${reply.status}`;
		const data = await reply.json();
		if (!this.isPaused && !this.isClicking) {
			this.page.load(data);
			this.updated = Date.now();
		}
		return "";
	}

	async poll() {
		if (!this.isPaused && !document.hidden) {
			const controller = new AbortController(), timers = [
				setTimeout(() => this.setFault("the server does not answer"), STALE_MS),
				setTimeout(() => controller.abort(), GIVE_UP_MS),
			];
			const fault = await this.update(controller.signal).catch(() => "the server's answer cannot be read");
			timers.forEach((timer) => clearTimeout(timer));
			this.setFault(fault);
		}
		setTimeout(() => this.poll(), POLL_MS);
	}
}
