// SPDX-License-Identifier: GPL-2.0
// node speedscope.js BUNDLE TRACE: prints each function's inclusive milliseconds, as speedscope's
// own importer finds them, and whatever it complains of.
/* global require, process */

const fs = require("fs"), vm = require("vm");

// The bundle is a web page's, and exports nothing. So it gets a window that absorbs
// everything, and ends by handing out its loader in place of drawing.
const anything = new Proxy(function () {}, {
	get: (_, key) => key === Symbol.toPrimitive ? () => "" : anything, apply: () => anything, construct: () => anything,
});
const bundle = fs.readFileSync(process.argv[2], "utf8");
const [, loader] = /loadFileFromBase64:\(\w+,\w+\)=>\{this\.loadProfile\(\(\)=>([\w$]+)\(/.exec(bundle);
const browser = {
	window: anything, self: anything, document: anything, navigator: anything, location: anything,
	TextDecoder, TextEncoder, URL,
	console: { log() {}, time() {}, timeEnd() {}, warn: console.log, error: console.log },
};

vm.runInNewContext(bundle.replace(/console\.log\(`speedscope v.*/, () => `globalThis.load=${loader}})();`), browser);
browser.load("trace.json", fs.readFileSync(process.argv[3], "base64")).then(({ profiles }) =>
	profiles.forEach(each => each.forEachFrame(frame => console.log(frame.name, Math.round(frame.getTotalWeight() / 1000)))));
