// SPDX-License-Identifier: GPL-2.0
// Short labels for long names. Those of templates differ in the middle, where an ellipsis would cut.

const LONGEST_WHOLE_NAME = 60, DIFFERENCE_LENGTH = 28;

/** Without what is in its brackets. If they do not balance, it stays whole. @type {(name: string) => string} */
function outline(name) {
	let depth = 0, shown = "";

	for (const piece of name.split(/(operator(?:<=>|<<?=?|>>?=?|->|\(\))|\(anonymous namespace\)|\(\)|[<>()])/)) {
		const closes = piece === ">" || piece === ")";

		depth -= Number(closes);
		if (!depth)
			shown += closes ? `\u2026${piece}` : piece;
		depth += Number(piece === "<" || piece === "(");
	}
	return depth ? name : shown;
}

/** @type {(entries: Entry[]) => Entry[][]} */
function withSameLabel(entries) {
	const groups = new Map();

	for (const entry of entries)
		(groups.get(entry.label) ?? groups.set(entry.label, []).get(entry.label)).push(entry);
	return [...groups.values()].filter(group => group.some(entry => entry.name !== group[0].name));
}

/** Adds to each label the words at which the names first differ. @type {(alike: Entry[]) => void} */
function tellApart(alike) {
	const [{ name }] = alike;
	let same = 0;

	while (alike.every(entry => entry.name[same] === name[same]))
		same++;
	const start = same - /\w{0,16}$/.exec(name.slice(0, same))[0].length;

	for (const entry of alike)
		entry.label += ` \u2026${entry.name.slice(start, start + DIFFERENCE_LENGTH)}`;
	withSameLabel(alike).forEach(tellApart);
}

/** @type {(entries: Entry[]) => void} */
function giveLabels(entries) {
	entries.forEach(entry => entry.label = entry.name.length > LONGEST_WHOLE_NAME ? outline(entry.name) : entry.name);
	withSameLabel(entries).forEach(tellApart);
}
