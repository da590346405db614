// SPDX-License-Identifier: GPL-2.0
// V8 compiles mix(), and reaches it through its built-in code.
"use strict";

function mix(seed) {
	let value = seed;

	for (let i = 0; i < 100000; i++)
		value = (value * 31 + i) | 0;
	return value;
}

const began = Date.now();

while (Date.now() - began < 3000)
	[1, 2, 3].map(mix);
