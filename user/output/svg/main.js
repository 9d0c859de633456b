// SPDX-License-Identifier: GPL-2.0-only
// Puts a viewer in the place of the picture that svg.c has drawn.
/* global Profile, Viewer, byId */
/* exported start */
"use strict";

// The file has a profile for each unit, and the list of events chooses among them.
class SvgViewer extends Viewer {
	constructor(profiles) {
		super({ growsUp: true, hint: "Click a frame to zoom, or use Tab and the arrows. / searches, c shows callers and callees, and Esc undoes." });
		this.profiles = profiles;
		byId("event").append(...profiles.map(({ events: [{ name }] }) => new Option(name, name)));
		byId("event").hidden = profiles.length === 1;
	}

	show() {
		const profile = this.profiles.find(({ events: [{ name }] }) => name === this.state.event) || this.profiles[0];
		if (profile !== this.profile)
			this.setProfile(profile);
		super.show();
	}

	showControls() {
		super.showControls();
		byId("event").selectedIndex = this.profiles.indexOf(this.profile);
	}

	describeRange() {
		const [{ name }] = this.profile.events;
		return name && ` of ${name}`;
	}
}

function start() {
	const svg = document.documentElement, picture = byId("picture"), data = [...svg.querySelectorAll("metadata")];
	const profiles = data.map(({ textContent }) => new Profile(JSON.parse(textContent)));
	byId("title").textContent = document.title;
	byId("facts").textContent = [...picture.querySelectorAll(".loss")].map(({ textContent }) => textContent).join("; ");
	[picture, ...data].forEach((element) => element.remove());
	byId("holder").removeAttribute("display");

	// The viewer fills its window. An object element takes its own height from the attribute, so that has room for the controls.
	const CONTROLS_PIXELS = 140;
	svg.setAttribute("width", "100%");
	svg.setAttribute("height", Number(svg.getAttribute("height")) + CONTROLS_PIXELS);
	svg.style.height = "100vh";
	new SvgViewer(profiles).show();
}
