// SPDX-License-Identifier: GPL-2.0-only
// A chain of calls for Node.js.
/* eslint-env node */
'use strict';

function hot(n) {
	let sum = 0;
	for (let i = 0; i < n; i++)
		sum = (sum * 31 + i) | 0;
	return sum;
}

function middle(n) {
	return hot(n) + 1;
}

function outer(n) {
	return middle(n) + 1;
}

for (let round = 0; round < 1500; round++)
	outer(20000);
