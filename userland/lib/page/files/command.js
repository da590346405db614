// SPDX-License-Identifier: GPL-2.0
// The last line: the opreport command that gives the same figures. command.c has quoted its words.

/** @type {(word: string) => string} */
const quoted = word => /^[\w:.,=/-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** As many tags as it takes to tell the chosen event from the others. @type {() => Record<string, string[]>} */
function eventTags() {
	const { event } = selection, others = views[0].facts.events.filter(each => each !== event);
	const namesakes = others.filter(each => each.name === event.name);

	return {
		...others.length && { event: [quoted(`event:${event.name}`)] },
		...namesakes.some(each => each.count !== event.count) && { count: [`count:${event.count}`] },
		...namesakes.some(each => each.count === event.count) && { unit_mask: [`unit-mask:${event.unit_mask}`] },
	};
}

/** @type {(key: string) => Record<string, string[]>} */
const taskTag = key => state[key] && {
	[key]: [views[0].facts.tasks.find(task => task[key] === state[key])?.[`${key}_word`] ?? quoted(`${key}:${state[key]}`)],
};

/** @type {() => string[]} */
function selectionWords() {
	const { options, tags } = profile.subject, range = parseTimes(state.range);

	return [
		// The page adds up CPUs, threads and programs. opreport cannot add up programs under -x.
		"-l --sort=inclusive", options.includes("--exclude-dependent") ? "--merge=cpu,tgid" : "--merge=cpu,tgid,lib", ...options,
		selection.view.facts.is_folded ? "--fold-python" : profile.opreport_folds && "--fold-python=no",
		state.idle && !options.includes("--no-idle") && "--no-idle",
		...Object.values({
			...tags, ...eventTags(), ...taskTag("process"), ...taskTag("thread"),
			...isWall(selection.event) && state.state && { state: [quoted(`state:${state.state}`)] },
			...range && { window: [`time:${range.map(inExactSeconds).join("-")}`] },
		}).flat(),
	];
}

/** Only a side that reads a session directory has that option, and both have the same. @type {() => string[]} */
function comparisonWords() {
	const { sides, per, is_folded: folded } = profile.comparison, options = new Set(sides.flatMap(side => side.subject.options));

	return [
		tableOrder().column === "inclusive" ? "--diff=inclusive" : "--diff", !options.has("--split-unnamed=no") && "--split-unnamed",
		per && `--per=${per}`, ...options, folded && "--fold-python", ...sides.flatMap(side => ["{", ...Object.values(side.subject.tags).flat(), "}"]),
	];
}

/** @type {() => void} */
function showCommand() {
	byId("command").textContent = ["opreport", ...profile.comparison ? comparisonWords() : selectionWords()].filter(Boolean).join(" ");
}
