// SPDX-License-Identifier: GPL-2.0-only
// What the SVG file and the HTML page have in common: the graphs, the search, the totals and the keys.
// The controls only change the address, and show() then sets everything from that, so the two agree.
/* global Address, Figures, Graph, SampleSelection, Shape, byId, isPlainKey, make, swatch */
/* exported Viewer */
"use strict";

class Viewer {
	constructor({ growsUp, hint }) {
		this.growsUp = growsUp;
		this.hint = hint;
		this.address = new Address(() => this.show());
		this.graphs = [new Graph(this), new Graph(this)];
		byId("graphs").append(...this.graphs.map(({ element }) => element));

		byId("search").addEventListener("input", ({ target }) => this.address.change({ search: target.value }, target));
		byId("search").addEventListener("keydown", (event) => event.key === "Enter" && this.goToMatch());
		byId("event").addEventListener("change", ({ target }) => this.address.change({ event: target.value }));
		byId("reset").addEventListener("click", () => this.reset());
		byId("around").addEventListener("click", () => this.showAround(this.selection.around ? null : this.selection.zoomed.label));
		for (const button of document.querySelectorAll("[data-key]"))
			button.addEventListener("click", () => this.pressButton(button));
		window.addEventListener("focusout", () => this.address.endStep());
		window.addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
		window.addEventListener("resize", () => this.show());
		// A browser may fill the controls with what they last held, after the script has run.
		window.addEventListener("pageshow", () => this.showControls());
	}

	get state() {
		return this.address.state;
	}

	setProfile(profile) {
		this.profile = profile;
		this.shape = null;
		this.defaults = { side: "after", sort: "self", compare: profile.isAbsolute ? "amounts" : "shares" };
		byId("viewer").classList.toggle("difference", profile.isDifference);
		byId("legend").replaceChildren(...profile.legend.map(({ text, colour }) => make("span", "", swatch(colour), text)));
	}

	setting(key) {
		return this.state[key] || this.defaults[key] || "";
	}

	// Returns the weights of the profile's nodes, and their unit, for "after" and any "before".
	weigh() {
		const { profile } = this, [after, before] = profile.events;
		if (!profile.isDifference)
			return { stacks: { after: profile.weigh(0).stacks }, units: { after: after.unit } };
		return {
			stacks: { after: profile.weigh(0).stacks, before: profile.weigh(1).stacks },
			units: { after: after.unit, before: before.unit },
		};
	}

	show() {
		const { state, profile: { shape } } = this, options = {
			byLibrary: Boolean(state["by-library"] || shape.byLibrary),
			hidesInlined: Boolean(state["hide-inlined"] || shape.hidesInlined),
			hidesInterpreter: Boolean(state["hide-interpreter"] || shape.hidesInterpreter),
		};
		if (!this.shape || JSON.stringify(options) !== JSON.stringify(this.shape.options))
			this.shape = new Shape(this.profile, options);
		const { stacks, units } = this.weigh();
		this.selection = new SampleSelection(this.shape, stacks, state);
		this.figures = new Figures(this.selection, units, this.setting("compare") === "amounts");

		this.pointAt();
		this.showControls();
		this.showTotals();
		this.showMatches();
		this.showPanels();
		this.showGraphs();
	}

	// The page has more to show, which decides how much room the graphs get.
	showPanels() {}

	showControls() {
		const { state, selection } = this, { around, zoomed } = selection;
		if (byId("search").value !== this.setting("search"))
			byId("search").value = this.setting("search");
		for (const button of document.querySelectorAll("[data-key]"))
			button.setAttribute("aria-pressed", this.setting(button.dataset.key) === (button.value || "1"));
		byId("compare").hidden = !this.figures.hasLikeUnits;
		byId("full-names").hidden = this.profile.hasFullNames || this.profile.frames.every(({ name, short }) => name === short);
		byId("around").setAttribute("aria-pressed", Boolean(around));
		// A control that is disabled would lose the keyboard's focus.
		byId("around").setAttribute("aria-disabled", !around && !zoomed.parent);
		byId("reset").setAttribute("aria-disabled", !state.zoom.length && !["search", "function", "range", "thread"].some((key) => state[key]));
		byId("function").hidden = !around;
		byId("function").textContent = around ? around.label.full : "";
	}

	// The exact weight is kept beside its text, which may be rounded.
	static setFigure(id, text, weight) {
		byId(id).textContent = text;
		byId(id).dataset.weight = text ? weight : "";
	}

	describeRange() {
		return "";
	}

	showTotals() {
		const { figures, selection: { whole, chosen, marks, zoomed, around } } = this;
		const total = !whole.before ? figures.amount(whole.after.sum) + this.describeRange() :
			`${figures.amount(whole.before.sum, "before")} before, ${figures.amount(whole.after.sum)} after`;
		const part = whole.before ? figures.both(chosen.before.sum, chosen.after.sum) :
			`${figures.amount(chosen.after.sum)} (${figures.share(chosen.after.sum)})`;
		const place = around && !zoomed.parent ? "function" : "zoom";
		Viewer.setFigure("total", total, whole.after.sum);
		Viewer.setFigure("zoomed", marks ? `In the ${place}: ${part}` : "", chosen.after.sum);
	}

	showMatches() {
		const { figures, selection } = this, { search, found, chosen } = selection;
		const weight = found ? selection.weighFound(found, "after") : 0;
		const before = found && chosen.before ? selection.weighFound(found, "before") : 0;
		const text = chosen.before ? `Matched: ${figures.both(before, weight)}` :
			`${figures.amount(weight)} matched (${Figures.percent(weight, chosen.after.sum)}${selection.marks ? " of those" : ""})`;
		Viewer.setFigure("matched", found ? text : "", weight);

		let advice = search.error && `Not a valid pattern (${search.error}), so it is taken as plain text.`;
		if (found && !advice && !weight && !before && selection.weighFound(selection.find(search.ignoringCase()), "after"))
			advice = "Case matters; start with (?i) to ignore it.";
		byId("advice").textContent = advice;
		byId("search").setAttribute("aria-invalid", Boolean(search.error));
	}

	captionOf({ name, side }) {
		const { figures, selection: { chosen }, profile: { isDifference, events: [after, before] } } = this;
		if (name !== side)
			return name === "callers" ? "Callers" : "Callees";
		if (side === "gone")
			return `Gone: ${figures.share(chosen.gone.sum, side)} of before`;
		return !isDifference ? "" : side === "after" ? `After: ${after.name}` : `Before: ${before.name}`;
	}

	// Callers stand above callees. What is gone stands beside what is left, on the same scale of shares.
	showGraphs() {
		const { panes, around, whole, chosen } = this.selection;
		const shares = panes.map(({ side }) => around || panes.length === 1 ? 1 : chosen[side].sum / whole[side === "gone" ? "before" : side].sum);
		byId("graphs").classList.toggle("stacked", Boolean(around));
		this.graphs.forEach((graph, index) => {
			const pane = panes[index];
			if (!pane && graph.element.contains(document.activeElement))
				this.graphs[0].scroller.focus();
			graph.element.hidden = !pane;
			if (!pane) {
				graph.frames.replaceChildren();
				return;
			}
			graph.prepare(pane, {
				caption: this.captionOf(pane),
				growsUp: around ? pane.name === "callers" : this.growsUp,
				share: 100 * shares[index] / Math.max(...shares),
			});
		});
		panes.forEach((pane, index) => this.graphs[index].draw());
	}

	// Returns a name in two parts. Where there is no room, a C++ name gives up its scopes first.
	nameOf({ full, text }) {
		if (this.profile.hasFullNames || this.state["full-names"])
			return { scope: "", name: full };
		const [scope] = /^.*::(?![^<(]*[>)])/.exec(text) || [""];
		return { scope, name: text.slice(scope.length) };
	}

	// Among what is gone, the callers that remain are grey.
	colourOf({ box, pane: { side, sides } }) {
		if (!sides.before)
			return box.label.colour;
		const after = box.weigh(sides.after);
		return Figures.changeColour(side === "gone" && after ? 0 : this.figures.change(box.weigh(sides.before), after));
	}

	// Describes a graph's spot in the footer, or gives the hint if there is none.
	pointAt(spot) {
		if (!spot) {
			this.describe();
			return;
		}
		const { box, pane: { sides }, isOuter } = spot;
		this.describe(box.label, { after: box.weigh(sides.after), before: sides.before && box.weigh(sides.before), isOuter });
	}

	describe(label, { after, before, isOuter } = {}) {
		const { figures, selection: { marks, whole, chosen } } = this;
		this.pointed = label;
		if (!label) {
			this.say(this.hint, "hint");
			return;
		}
		const inZoom = marks && !isOuter ? ` (${Figures.percent(after, chosen.after.sum)} of the zoom)` : "";
		const weights = whole.before ? `${figures.both(before, after)}, ${figures.changeText(before, after)} points` :
			`${figures.amount(after)}, ${figures.share(after)}${inZoom}`;
		const place = label.place && label.place !== label.full ? `  in ${label.place}${label.hasOtherPlaces ? " and elsewhere" : ""}` : "";
		this.say(`${weights}:  ${label.full}${place}${label.script ? `  (${label.script})` : ""}`);
	}

	say(text, kind = "") {
		byId("details").textContent = text;
		byId("details").className = kind;
	}

	zoomTo({ box, pane }) {
		const zoom = box.path.slice(1).map(({ label }) => Address.abbreviate(label.key));
		this.address.change({ zoom, pane: pane.name === "callers" && zoom.length ? pane.name : "" });
	}

	// With no label, this goes back to the whole graph.
	showAround(label) {
		if (label !== this.shape.labels[0])
			this.address.change({ function: label ? Address.abbreviate(label.family) : "", zoom: [], pane: "" });
	}

	goToMatch() {
		const graph = this.graphs[this.selection.around ? 1 : 0];
		graph.scroller.focus();
		graph.press("n");
	}

	reset() {
		this.address.change({ zoom: [], pane: "", search: "", function: "", range: "", thread: "" });
	}

	// A button has a value for its key, or else turns it on and off. "data-clears" names what that outdates.
	pressButton({ value, dataset: { key, clears = "" } }) {
		const changes = { [key]: value ? value === this.defaults[key] ? "" : value : this.state[key] ? "" : "1" };
		for (const other of clears.split(" ").filter(Boolean))
			changes[other] = other === "zoom" ? [] : "";
		this.address.change(changes);
	}

	// Returns whether the key is one of the viewer's.
	press(event) {
		const { key, target } = event, isInField = ["input", "select"].includes(target.localName);
		if (key === "Escape") {
			this.address.undo();
			if (target === byId("search"))
				this.graphs[0].scroller.focus();
		} else if (target !== byId("search") && key === (event.ctrlKey || event.metaKey ? "f" : "/")) {
			byId("search").focus();
			byId("search").select();
		} else if (isInField || !isPlainKey(event)) {
			return false;
		} else if (key === "c" && this.pointed) {
			this.showAround(this.pointed);
		} else {
			const button = [...document.querySelectorAll("[aria-keyshortcuts]")].find((one) => one.getAttribute("aria-keyshortcuts") === key);
			if (!button || button.hidden)
				return false;
			button.click();
		}
		return true;
	}
}
