// SPDX-License-Identifier: GPL-2.0
// All that the reader has chosen lives in the address, so Back, reload and links restore it.

/** Each is "" at its default. */
const state = {
	event: "", process: "", thread: "", state: "",
	/** "hidden" */
	idle: "",
	/** "shown" or "hidden" */
	interpreter: "",
	/** FROM-TO, in seconds: the samples that count, and the stretch that the tracks show. */
	range: "", span: "",
	/** "cpu" */
	tracks: "",
	/** The name of the period that is described. */
	period: "",
	/** "callees" */
	first: "",
	/** Entries' ids, with dots between them; and one id. */
	zoom: "", function: "",
	search: "", sort: "",
};

/** @typedef {Partial<typeof state>} Changes */

/** @type {(changes: Changes) => string} */
const addressOf = changes =>
	`#${new URLSearchParams(Object.entries({ ...state, ...changes }).filter(entry => entry[1]))}`;

/** Returns the keys that changed. @type {() => Set<string>} */
function readAddress() {
	const given = new URLSearchParams(location.hash.slice(1));
	const changed = Object.keys(state).filter(key => state[key] !== (given.get(key) ?? ""));

	for (const key of changed)
		state[key] = given.get(key) ?? "";
	return new Set(changed);
}

/** With @amends, Back will skip the state that is being left. @type {(changes: Changes, amends?: boolean) => void} */
function go(changes, amends = false) {
	if (addressOf(changes) === addressOf({}))
		return;
	history[amends ? "replaceState" : "pushState"](null, "", addressOf(changes));
	show(readAddress());
}
