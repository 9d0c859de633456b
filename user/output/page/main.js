// SPDX-License-Identifier: GPL-2.0-only
// The HTML page: a viewer that also has events, threads, time and tables.
/* global Activity, Axis, Functions, Kind, Lanes, Lines, Live, Profile, ThreadList, Timeline, Viewer, byId */
/* exported start */
"use strict";

class Page extends Viewer {
	constructor(isLive) {
		super({ growsUp: false, hint: "Click a frame to zoom, or a function for its callers and callees. / searches, Esc undoes, and ? lists the keys." });
		this.isLive = isLive;
		this.threadList = new ThreadList(this);
		this.timeline = new Timeline(this);
		this.lanes = new Lanes(this);
		this.functions = new Functions(this);
		this.lines = new Lines(this);
	}

	// The column by which the table of functions goes.
	get column() {
		return this.setting("sort") === "total" ? "total" : "self";
	}

	showAbout({ about, aboutBefore }) {
		const [after, before] = this.profile.events;
		const line = (word, { name }, parts) => `${word}: ${parts.filter((part) => part && part !== name).join("; ")}`;
		document.title = byId("title").textContent = aboutBefore ? `From ${before.name} to ${after.name}` : about[0] || "Profile";
		byId("facts").textContent = !aboutBefore ? about[1] :
			[line("Before", before, aboutBefore), line("After", after, about)].filter((text) => !text.endsWith(": ")).join("\n");
	}

	load(data) {
		const isRefresh = Boolean(this.profile), profile = new Profile(data), names = profile.events.map(({ name }) => name);
		this.setProfile(profile);
		this.hasEnded = Boolean(data.hasEnded);
		this.axis = profile.timeline && new Axis(profile.timeline, this.isLive);
		this.activity = null;
		this.showAbout(data);

		// The first event that has samples is the default. Once a live view has one, it keeps to that.
		const first = profile.cells.event.reduce((least, event) => Math.min(least, event), Infinity);
		if (!names.includes(this.defaultEvent))
			this.defaultEvent = names[first];
		if (String(names) !== String([...byId("event").options].map(({ value }) => value)))
			byId("event").replaceChildren(...names.map((name) => new Option(name, name)));
		byId("event").hidden = profile.isDifference || !names[0];

		this.isRefreshing = isRefresh;
		this.show();
		this.isRefreshing = false;
	}

	weigh() {
		const { profile, state } = this, indexOf = (wanted) => profile.events.findIndex(({ name }) => name === wanted);
		this.event = [indexOf(state.event), indexOf(this.defaultEvent), 0].find((index) => index >= 0);
		this.range = this.axis && this.axis.parse(state.range);
		this.wanted = profile.threads.map(({ process, thread }) => !state.thread || [process.key, thread.key].includes(state.thread));
		this.threadWeights = [];
		if (profile.isDifference)
			return super.weigh();
		const { stacks, threads } = profile.weigh(this.event, { wanted: this.wanted, ...this.range });
		this.threadWeights = threads;
		return { stacks: { after: stacks }, units: { after: profile.events[this.event].unit } };
	}

	describeRange() {
		const { axis, range } = this;
		return range ? ` from ${axis.name(axis.timeOf(range.first))} to ${axis.name(axis.timeOf(range.limit))}` : "";
	}

	// A button is left out where it would change nothing, unless it is pressed.
	showControls() {
		const { profile: { frames }, state } = this;
		const offer = (key, test) => Object.assign(byId(key), { hidden: !state[key] && !frames.some(test) });
		super.showControls();
		offer("by-library", ({ library }) => library && library[0] !== "[");
		offer("hide-inlined", ({ kind }) => kind === Kind.INLINED);
		offer("hide-interpreter", ({ script }) => script);
		byId("hide-lanes").hidden = !this.axis;
		if (byId("event").selectedIndex !== this.event)
			byId("event").selectedIndex = this.event;
		if (this.isRefreshing)
			this.threadList.refresh();
		else
			this.threadList.draw();
	}

	showPanels() {
		byId("time").hidden = !this.axis;
		if (this.axis) {
			if (!this.activity || this.activity.event !== this.event)
				this.activity = new Activity(this.profile, this.event);
			byId("lanes").hidden = Boolean(this.state["hide-lanes"]);
			byId("time").classList.toggle("no-lanes", byId("lanes").hidden);
			this.timeline.draw();
			this.lanes.draw();
		}
		this.lines.draw();
		this.functions.draw();
	}

	// Esc closes the list of keys, and then does nothing else.
	press(event) {
		return event.key === "Escape" && byId("keys").offsetHeight > 0 ? false : super.press(event);
	}
}

function start() {
	const data = byId("data"), { live } = data.dataset, page = new Page(Boolean(live));
	page.load(JSON.parse(data.textContent));
	data.remove();
	if (live)
		new Live(live, page);
}
