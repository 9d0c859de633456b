// SPDX-License-Identifier: GPL-2.0-only
// Known chains of JavaScript calls. usage: node calls.js accounts | chain | churn | flat DEPTH ROUNDS
/* eslint-env node */
'use strict';

const fs = require('fs'), path = require('path'), vm = require('vm');

Error.stackTraceLimit = Infinity;
Error.prepareStackTrace = (_, sites) => sites;

// Prints the engine's own account of this file's frames, and makes a system call.
function point() {
	const own = new Error().stack.filter((site) => site.getFileName() === __filename && !site.isAsync());

	fs.writeSync(1, own.reverse().map((site) => `${site.getFunctionName() || '(anonymous)'} ` +
		`(${path.basename(__filename)})_[j]`).join(';') + '\n');
	return process.ppid;
}

class Größe {
	constructor() {
		point();
	}

	*测() {
		yield point();
	}

	async wait() {
		await null;
		point();
	}
}

function accounts() {
	const größe = new Größe();

	größe.测().next();
	größe.wait();
	[1, 2].sort(function compare() { return point(); });
	JSON.parse('1', function revive() { point(); });
	setTimeout(function later() { point(); });
}

function hot(n) {
	let sum = 0;
	for (let i = 0; i < n; i++)
		sum = (sum * 31 + i) | 0;
	return sum;
}

function chain() {
	for (const start = process.cpuUsage(); process.cpuUsage(start).user < 2e6;)
		JSON.parse('20000', function middle(_, n) { return hot(n) + 1; });
}

function odd(made) {
	return made() + 1;
}

function even(made) {
	return made() + 1;
}

// A function's name tells which caller it has. All make garbage, and soon are garbage themselves.
function churn() {
	for (let number = 1000; number < 2000; number++) {
		const source = `(function made_${number}() { for (let i = 0; i < 2000; i++) globalThis.junk = [i, {}]; })`;

		(number % 2 ? odd : even)(vm.runInThisContext(source, { filename: `/made/${number % 2}.js` }));
		if (number % 50 === 0)
			global.gc();
	}
}

// Spins under so many different functions, with those by which Node.js runs a file.
function flat(depth, rounds) {
	let call = () => hot(Number(rounds));

	for (let level = new Error().stack.length + 2; level < depth; level++)
		call = vm.runInThisContext(`(next) => function level_${level}() { return next() + 1; }`, __filename)(call);
	call();
}

({ accounts, chain, churn, flat })[process.argv[2]](...process.argv.slice(3));
