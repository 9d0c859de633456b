// SPDX-License-Identifier: GPL-2.0-only
// Finds names by the rule of "report --match", which capture/search.h states.
/* exported Search */
"use strict";

const IGNORE_CASE = "(?i)";
const CLASSES = new Map(Object.entries({
	alnum: "0-9A-Za-z", alpha: "A-Za-z", blank: " \\t", cntrl: "\\0-\\x1f\\x7f", digit: "0-9", graph: "!-~", lower: "a-z",
	print: " -~", punct: "!-/:-@\\[-`{-~", space: "\\s", upper: "A-Z", xdigit: "0-9A-Fa-f",
}));
const ANCHORS = new Map(Object.entries({
	"^": "^", "$": "$", "\\`": "^", "\\'": "$", "\\b": "\\b", "\\B": "\\B", "\\<": "\\b(?=\\w)", "\\>": "\\b(?!\\w)",
}));
const BRACKET_ITEM = String.raw`\[:\w+:\]|\[[.=].[.=]\]|(?!\[[:.=])[^\]]`;
const TOKEN = new RegExp(String.raw`\[(?:\^|(?!\^))(?:\]|${BRACKET_ITEM})(?:${BRACKET_ITEM})*\]|\\.|\{(?:\d+|\d*,\d*)\}|.`, "g");

function refuse(reason) {
	throw new SyntaxError(reason);
}

function quote(character) {
	return character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
}

// In POSIX, a backslash between brackets stands for itself, and so does a "]" that comes first.
function translateBracket(token) {
	const start = token[1] === "^" ? 2 : 1;
	const items = token.slice(start, -1).replace(/\[:(\w+):\]|\[[.=](.)[.=]\]|./g, (item, name, character) =>
		name ? CLASSES.get(name) || refuse(`there is no class ${item}`) : quote(character || item));
	return `${token.slice(0, start)}${items}]`;
}

function translateAtom(token) {
	if (token === "[" || token === "{" || token === "\\")
		refuse(`a ${token} is unfinished`);
	if (token[0] === "[")
		return translateBracket(token);
	return /^(\.|\\[wWsS])$/.test(token) ? token : quote(token.slice(-1));
}

// POSIX lets one repeat follow another, where JavaScript refuses that or makes the first one lazy.
function repeat({ source, times }, token) {
	if (!times)
		return { source, times: token };
	if (times.length === 1 && token.length === 1)
		return { source, times: times === token ? token : "*" };
	return { source: `(?:${source}${times})`, times: token };
}

// Turns a POSIX extended regular expression into JavaScript's. A piece is its source, and "times" if
// it can be repeated.
function translate(pattern) {
	const outer = [], join = (list) => list.map(({ source, times }) => source + (times || "")).join("");
	const closed = new Set();
	let pieces = [], groups = 0;
	if (/^(?:[^\\]|\\[^dD])*\\[dD]/.test(pattern))
		refuse("write [0-9] for a digit");
	for (const token of pattern.match(TOKEN) || []) {
		if (/^([*+?]|\{.+)$/.test(token)) {
			if (!pieces.length || pieces[pieces.length - 1].times === undefined)
				refuse(`${token} has nothing to repeat`);
			pieces.push(repeat(pieces.pop(), token.replace("{,", "{0,")));
		} else if (token === "(") {
			outer.push({ pieces, group: ++groups });
			pieces = [];
		} else if (token === ")" && outer.length) {
			const source = `(${join(pieces)})`, around = outer.pop();
			closed.add(`\\${around.group}`);
			pieces = [...around.pieces, { source, times: "" }];
		} else if (/^\\[1-9]/.test(token)) {
			pieces.push({ source: closed.has(token) ? `(?:${token})` : refuse(`${token} refers to no group`), times: "" });
		} else if (token === "|" || ANCHORS.has(token)) {
			pieces.push({ source: ANCHORS.get(token) || token });
		} else {
			pieces.push({ source: translateAtom(token), times: "" });
		}
	}
	return outer.length ? refuse("a ( is unfinished") : join(pieces);
}

class Search {
	constructor(query) {
		this.query = query;
		this.ignoresCase = query.startsWith(IGNORE_CASE);
		const text = query.slice(this.ignoresCase ? IGNORE_CASE.length : 0);
		this.plain = this.ignoresCase ? text.toLowerCase() : text;
		this.error = "";
		try {
			this.pattern = new RegExp(translate(text), this.ignoresCase ? "i" : "");
		} catch ({ message }) {
			// A browser's own message starts with the translated pattern.
			this.error = message.split(": ").pop();
		}
	}

	finds(name) {
		return (this.ignoresCase ? name.toLowerCase() : name).includes(this.plain) || (!this.error && this.pattern.test(name));
	}

	// What is no valid pattern is looked for in all that is shown, and so finds "[sleeping" too.
	matches({ full, name, short }) {
		if (!this.query)
			return false;
		if (this.error)
			return this.finds(full) || this.finds(short);
		return name !== "" && (this.finds(name) || (short !== name && this.finds(short)));
	}

	ignoringCase() {
		return this.ignoresCase ? this : new Search(IGNORE_CASE + this.query);
	}
}
