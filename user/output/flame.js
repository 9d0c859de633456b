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
			row: Number(group.dataset.row),
			left: Number(group.dataset.left),
			count: Number(group.dataset.count),
		};
	});
	if (!frames.length)
		return;
	const byGroup = new Map(frames.map((frame) => [frame.group, frame]));
	let focus = frames[0];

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

	function zoom(target) {
		const span = 100 - 2 * MARGIN_PERCENT;
		const pixels = svg.getBoundingClientRect().width * span / 100;
		focus = target;
		reset.classList.toggle("hidden", focus === frames[0]);
		for (const frame of frames) {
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

	function search() {
		const matches = matcher(box.value);
		let samples = 0, counted = 0;
		for (const frame of frames.slice(1)) {
			const hit = box.value !== "" && matches(frame.name);
			frame.group.classList.toggle("match", hit);
			// A match that lies on top of another is counted already.
			if (hit && frame.left >= counted) {
				samples += frame.count;
				counted = frame.left + frame.count;
			}
		}
		const percent = (100 * samples / frames[0].count).toFixed(1);
		matched.textContent = box.value === "" ? "" : `${samples} matched (${percent}%)`;
	}

	const frameAt = (event) => byGroup.get(event.target.parentNode);
	svg.addEventListener("click", (event) => {
		const frame = event.target === reset ? frames[0] : frameAt(event);
		if (frame)
			zoom(frame);
	});
	svg.addEventListener("mouseover", (event) => {
		const frame = frameAt(event), file = frame && frame.group.dataset.file;
		details.textContent = frame ? frame.title + (file ? ` in ${file}` : "") : HINT;
	});
	box.addEventListener("input", search);
	window.addEventListener("resize", () => zoom(focus));
	window.addEventListener("keydown", (event) => {
		if (event.key === "Escape") {
			box.value = "";
			box.blur();
			search();
			zoom(frames[0]);
		} else if (event.target !== box && (event.key === "/" ||
				(event.key === "f" && (event.ctrlKey || event.metaKey)))) {
			event.preventDefault();
			box.focus();
		}
	});

	reset.textContent = "Reset zoom";
	details.textContent = HINT;
	svg.setAttribute("width", "100%");
	zoom(focus);
})();
