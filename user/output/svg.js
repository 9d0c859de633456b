// SPDX-License-Identifier: GPL-2.0-only
// Applies the zoom and the search of flame.js to the frames that svg.c has drawn. Names are only
// ever set as text.
/* global matcher, matchedWeight, Zoom, bindKeys */
"use strict";
(() => {
	const MARGIN_PERCENT = 1, SPAN_PERCENT = 100 - 2 * MARGIN_PERCENT, GLYPH_WIDTH = 7.3, TEXT_INSET = 4;
	const HINT = "Click a frame to zoom. Press / to search, and Esc to reset.";
	const svg = document.documentElement;
	const details = document.getElementById("details");
	const matched = document.getElementById("matched");

	// The frames were written depth first, so a box's descendants are those up to its end.
	function readBoxes(groups) {
		const path = [];
		return Array.from(groups, (group, key) => {
			const title = group.firstChild.textContent, name = title.slice(0, title.lastIndexOf(" ("));
			while (path.length > Number(group.dataset.row))
				path.pop().end = key;
			const parent = path[path.length - 1], left = Number(group.dataset.left);
			const box = {
				group, title, name, key, parent, left,
				label: Array.from(name.replace(/_\[[a-z]\]$/, "")),
				weight: Number(group.dataset.count),
				offset: parent ? left - parent.left : 0,
				end: groups.length,
				children: [],
			};
			box.root = parent ? parent.root : box;
			if (parent)
				parent.children.push(box);
			path.push(box);
			return box;
		});
	}

	const boxes = readBoxes(Array.from(document.getElementById("frames").children));
	if (!boxes.length)
		return;
	const byGroup = new Map(boxes.map((box) => [box.group, box]));
	// Each graph has a root, and is zoomed by itself.
	const roots = boxes.filter((box) => !box.parent);
	const zooms = new Map(roots.map((root) => [root, new Zoom()]));

	function add(parent, name, attributes, namespace = svg.namespaceURI) {
		const element = document.createElementNS(namespace, name);
		for (const [key, value] of Object.entries(attributes))
			element.setAttribute(key, value);
		return parent.appendChild(element);
	}

	const corner = add(svg, "svg", { x: "99%", y: 12, overflow: "visible" });
	const resetLink = add(corner, "text", { id: "reset", x: -264, y: 17, "text-anchor": "end" });
	const searchBox = add(add(corner, "foreignObject", { x: -250, width: 250, height: 28 }), "input",
		{ id: "search", type: "search", placeholder: "Search (regular expression)" },
		"http://www.w3.org/1999/xhtml");

	function fit(label, pixels) {
		const room = Math.floor((pixels - 2 * TEXT_INSET) / GLYPH_WIDTH);
		if (label.length <= room)
			return label.join("");
		return room >= 3 ? label.slice(0, room - 1).join("") + "…" : "";
	}

	function draw(root) {
		const pixelsPerPercent = svg.getBoundingClientRect().width / 100, shown = new Set();
		zooms.get(root).layOut(root, {
			width: SPAN_PERCENT,
			least: 0,
			childrenOf: (box) => box.children,
			paint(box, { left, width, isOuter }) {
				const [, rect, text] = box.group.children, x = `${MARGIN_PERCENT + left}%`;
				shown.add(box);
				box.group.classList.toggle("below", isOuter);
				rect.setAttribute("x", x);
				rect.setAttribute("width", `${width}%`);
				text.setAttribute("x", x);
				text.textContent = fit(box.label, width * pixelsPerPercent);
			},
		});
		for (const box of boxes.slice(root.key, root.end))
			box.group.classList.toggle("hidden", !shown.has(box));
		resetLink.classList.toggle("hidden", roots.every((one) => !zooms.get(one).isZoomed));
	}

	function zoomTo(box) {
		zooms.get(box.root).to(box);
		draw(box.root);
	}

	function search() {
		const matches = matcher(searchBox.value);
		for (const box of boxes) {
			box.isMatch = Boolean(box.parent) && matches(box.name);
			box.group.classList.toggle("match", box.isMatch);
		}
		const results = roots.map((root) => {
			const weight = matchedWeight(root.key, root.end, {
				isMatch: (node) => boxes[node].isMatch,
				weightOf: (node) => boxes[node].weight,
				endOf: (node) => boxes[node].end,
			});
			return `${weight} matched (${(100 * weight / root.weight).toFixed(1)}%)`;
		});
		matched.textContent = searchBox.value === "" ? "" : results.join(", ");
	}

	const boxAt = (event) => byGroup.get(event.target.parentNode);
	svg.addEventListener("click", (event) => {
		if (event.target === resetLink)
			roots.forEach(zoomTo);
		else if (boxAt(event))
			zoomTo(boxAt(event));
	});
	svg.addEventListener("mouseover", (event) => {
		const box = boxAt(event), file = box && box.group.dataset.file;
		details.textContent = box ? box.title + (file ? ` in ${file}` : "") : HINT;
	});
	searchBox.addEventListener("input", search);
	window.addEventListener("resize", () => roots.forEach(draw));
	bindKeys(searchBox, () => {
		search();
		roots.forEach(zoomTo);
	});

	resetLink.textContent = "Reset zoom";
	details.textContent = HINT;
	svg.setAttribute("width", "100%");
	roots.forEach(draw);
})();
