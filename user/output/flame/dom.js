// SPDX-License-Identifier: GPL-2.0-only
// Makes HTML elements, in an SVG document too. Names from a profile are only ever set as text.
/* exported byId, make, swatch, isPlainKey */
"use strict";

function byId(id) {
	return document.getElementById(id);
}

function make(tag, className, ...children) {
	const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
	if (className)
		element.className = className;
	element.append(...children);
	return element;
}

function swatch(colour) {
	const element = make("i", "swatch");
	element.style.background = colour;
	return element;
}

// Chords belong to the browser, as Alt-Left does.
function isPlainKey(event) {
	return !event.ctrlKey && !event.metaKey && !event.altKey;
}
