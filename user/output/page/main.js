// SPDX-License-Identifier: GPL-2.0-only
// Joins the controls to the views. Names are only ever set as text.
/* global Model, Graph, Timeline, Table, bindKeys */
"use strict";
(() => {
	const HINT = "Click a frame to zoom. Press / to search, i to invert, and Esc to reset.";
	const MOST_CHOICES = 200, POLL_MS = 1000;
	const byId = (id) => document.getElementById(id);
	const [events, who, query, invert, hide, pause] = ["event", "thread", "search", "invert", "hide", "pause"].map(byId);
	const isOn = (button) => button.getAttribute("aria-pressed") === "true";
	const graph = new Graph(byId("graph"), draw, describe);
	const timeline = new Timeline(byId("timeline"), choose);
	const table = new Table(byId("functions"), searchFor, describe);
	let model, loaded;

	function describe(box) {
		byId("details").textContent = !box ? HINT :
			`${model.amount(box.weight)}, ${model.percent(box.weight)}:  ${box.label.text}` +
			(box.label.file ? `  in ${box.label.file}` : "") + (box.label.script ? `  (${box.label.script})` : "");
	}

	function draw() {
		const found = model.search(query.value);
		byId("matched").textContent = query.value && `${model.amount(found)} matched (${model.percent(found)})`;
		byId("reset").disabled = !(graph.zoom.isZoomed || query.value || timeline.range || who.value);
		byId("graph").className = query.value && "searching";
		graph.draw();
		table.draw(model, query.value !== "");
	}

	function choose() {
		model.choose(events.selectedIndex, who.value, ...timeline.slots());
		byId("total").textContent = model.amount(model.sum) + timeline.describe();
		graph.show(model, isOn(invert));
		timeline.draw(model.slots);
		draw();
	}

	function searchFor({ text }) {
		const exact = `^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
		query.value = query.value === exact ? "" : exact;
		draw();
	}

	// Lists the heaviest processes or threads. The one that is chosen stays, even if it has gone.
	function listGroup(title, role, weights, chosen) {
		const group = document.createElement("optgroup"), sums = new Map();
		const total = weights.reduce((sum, weight) => sum + weight, 0);
		model.threads.forEach((thread, index) => {
			const { key, text } = thread[role], before = sums.get(key);
			if (weights[index])
				sums.set(key, { key, text, weight: weights[index] + (before ? before.weight : 0) });
		});
		group.label = title;
		for (const { key, text, weight } of [...sums.values()].sort((a, b) => b.weight - a.weight)) {
			if (group.children.length < MOST_CHOICES || key === chosen)
				group.append(new Option(`${text}  ${(100 * weight / total).toFixed(1)}%`, key));
		}
		return group;
	}

	function listThreads() {
		const weights = model.weigh(events.selectedIndex), [chosen] = who.selectedOptions, key = who.value;
		who.replaceChildren(new Option("All threads", ""),
			...model.timeline ? [listGroup("Processes", "process", weights, key)] : [],
			listGroup("Threads", "thread", weights, key));
		who.value = key;
		if (who.value !== key)
			who.appendChild(chosen).selected = true;
	}

	function listEvents() {
		const chosen = events.value, weights = model.weigh();
		events.replaceChildren(...model.events.map(({ name }) => new Option(name || "samples", name)));
		events.value = chosen;
		if (events.selectedIndex < 0)
			events.selectedIndex = Math.max(0, weights.findIndex((weight) => weight > 0));
		events.hidden = !model.events[0].name;
	}

	function load(data) {
		model = new Model(data, isOn(hide));
		loaded = model.hasScript && data;
		hide.hidden = !model.hasScript;
		document.title = byId("title").textContent = model.title;
		byId("facts").textContent = model.facts;
		timeline.axis = model.timeline;
		listEvents();
		listThreads();
		choose();
	}

	function toggle(button) {
		button.setAttribute("aria-pressed", !isOn(button));
	}

	function turnOver() {
		toggle(invert);
		graph.zoom.reset();
		choose();
	}

	function reset() {
		graph.zoom.reset();
		timeline.range = null;
		query.value = who.value = "";
		query.blur();
		choose();
	}

	// New options would close a list that is open.
	async function poll(address) {
		const isBusy = () => isOn(pause) || document.hidden || [events, who].includes(document.activeElement);
		try {
			const data = isBusy() ? null : await (await fetch(address)).json();
			if (data && !isBusy())
				load(data);
		} catch {
			byId("facts").textContent = `${model.facts}. The server has stopped; reload to try again.`;
			return;
		}
		setTimeout(poll, POLL_MS, address);
	}

	for (const list of [events, who]) {
		list.addEventListener("change", () => {
			list.blur();
			listThreads();
			choose();
		});
	}
	query.addEventListener("input", draw);
	invert.addEventListener("click", turnOver);
	hide.addEventListener("click", () => {
		toggle(hide);
		graph.zoom.reset();
		load(loaded);
	});
	pause.addEventListener("click", () => toggle(pause));
	byId("reset").addEventListener("click", reset);
	window.addEventListener("resize", choose);
	bindKeys(query, reset);
	window.addEventListener("keydown", (event) => {
		const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey &&
			![query, events, who].includes(event.target);
		if (isPlain && event.key === "i")
			turnOver();
	});

	load(JSON.parse(byId("data").textContent));
	for (const { text, colour } of model.legend) {
		const swatch = document.createElement("i");
		swatch.style.background = colour;
		byId("legend").append(swatch, text);
	}
	describe();
	pause.hidden = !byId("data").dataset.live;
	if (!pause.hidden)
		setTimeout(poll, POLL_MS, byId("data").dataset.live);
	byId("data").remove();
})();
