// SPDX-License-Identifier: GPL-2.0-only
// Zoom and search for the flame graph of svg.c. Names are only ever set as text.
"use strict";
(() => {
	const MARGIN_PERCENT = 1, GLYPH_WIDTH = 7.3, TEXT_INSET = 4;
	const HINT = "Click a frame to zoom. Press / to search, and Esc to reset.";
	const svg = document.documentElement;
	const details = document.getElementById("details");
	const matched = document.getElementById("matched");

	// In depth-first order, as they were written.
	const frames = Array.from(document.getElementById("frames").children, (group) => {
		const title = group.firstChild.textContent;
		const name = title.slice(0, title.lastIndexOf(" ("));
		return {
			group, title, name,
			label: Array.from(name.replace(/_\[[a-z]\]$/, "")),
			graph: Number(group.dataset.graph || 0),
			row: Number(group.dataset.row),
			left: Number(group.dataset.left),
			count: Number(group.dataset.count),
		};
	});
	if (!frames.length)
		return;
	const byGroup = new Map(frames.map((frame) => [frame.group, frame]));
	// Each graph has a root, and is zoomed by itself.
	const roots = frames.filter((frame) => frame.row === 0);
	const foci = new Map(roots.map((root) => [root.graph, root]));

	function add(parent, name, attributes, namespace = svg.namespaceURI) {
		const element = document.createElementNS(namespace, name);
		for (const [key, value] of Object.entries(attributes))
			element.setAttribute(key, value);
		return parent.appendChild(element);
	}

	const corner = add(svg, "svg", { x: "99%", y: 12, overflow: "visible" });
	const reset = add(corner, "text", { id: "reset", x: -264, y: 17, "text-anchor": "end" });
	const box = add(add(corner, "foreignObject", { x: -250, width: 250, height: 28 }), "input",
		{ id: "search", type: "search", placeholder: "Search (regular expression)" },
		"http://www.w3.org/1999/xhtml");

	function fit(label, pixels) {
		const room = Math.floor((pixels - 2 * TEXT_INSET) / GLYPH_WIDTH);
		if (label.length <= room)
			return label.join("");
		return room >= 3 ? label.slice(0, room - 1).join("") + "…" : "";
	}

	function zoom(focus) {
		const span = 100 - 2 * MARGIN_PERCENT;
		const pixels = svg.getBoundingClientRect().width * span / 100;
		foci.set(focus.graph, focus);
		reset.classList.toggle("hidden", roots.every((root) => foci.get(root.graph) === root));
		for (const frame of frames) {
			if (frame.graph !== focus.graph)
				continue;
			const start = Math.max(frame.left, focus.left);
			const end = Math.min(frame.left + frame.count, focus.left + focus.count);
			frame.group.classList.toggle("hidden", end <= start);
			if (end <= start)
				continue;
			const [, rect, text] = frame.group.children;
			const x = `${MARGIN_PERCENT + span * (start - focus.left) / focus.count}%`;
			const share = (end - start) / focus.count;
			frame.group.classList.toggle("below", frame.row < focus.row);
			rect.setAttribute("x", x);
			rect.setAttribute("width", `${span * share}%`);
			text.setAttribute("x", x);
			text.textContent = fit(frame.label, pixels * share);
		}
	}

	// A C++ name is often no valid pattern, or not one that matches itself.
	function matcher(query) {
		let pattern = null;
		try {
			pattern = new RegExp(query, "i");
		} catch {
			// The plain text is still looked for.
		}
		return (name) => name.includes(query) || (pattern !== null && pattern.test(name));
	}

	// Marks the frames of one graph that match, and says how much of it they are.
	function searchGraph(root, matches) {
		let samples = 0, counted = 0;
		for (const frame of frames) {
			if (frame.graph !== root.graph || frame === root)
				continue;
			const hit = box.value !== "" && matches(frame.name);
			frame.group.classList.toggle("match", hit);
			// A match that lies on top of another is counted already.
			if (hit && frame.left >= counted) {
				samples += frame.count;
				counted = frame.left + frame.count;
			}
		}
		return `${samples} matched (${(100 * samples / root.count).toFixed(1)}%)`;
	}

	function search() {
		const matches = matcher(box.value);
		const results = roots.map((root) => searchGraph(root, matches));
		matched.textContent = box.value === "" ? "" : results.join(", ");
	}

	const frameAt = (event) => byGroup.get(event.target.parentNode);
	svg.addEventListener("click", (event) => {
		if (event.target === reset)
			roots.forEach(zoom);
		else if (frameAt(event))
			zoom(frameAt(event));
	});
	svg.addEventListener("mouseover", (event) => {
		const frame = frameAt(event), file = frame && frame.group.dataset.file;
		details.textContent = frame ? frame.title + (file ? ` in ${file}` : "") : HINT;
	});
	box.addEventListener("input", search);
	window.addEventListener("resize", () => foci.forEach(zoom));
	window.addEventListener("keydown", (event) => {
		if (event.key === "Escape") {
			box.value = "";
			box.blur();
			search();
			roots.forEach(zoom);
		} else if (event.target !== box && (event.key === "/" ||
				(event.key === "f" && (event.ctrlKey || event.metaKey)))) {
			event.preventDefault();
			box.focus();
		}
	});

	reset.textContent = "Reset zoom";
	details.textContent = HINT;
	svg.setAttribute("width", "100%");
	roots.forEach(zoom);
})();
