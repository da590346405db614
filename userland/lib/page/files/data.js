// SPDX-License-Identifier: GPL-2.0
// Unpacks what userland/lib/page/*.c wrote.

const profile = JSON.parse(byId("profile").textContent);

/**
 * A function; or a program or the mark of a cut, which stand in stacks as functions do.
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} kind The name of its colour.
 * @property {string} image Its path, or "".
 * @property {string} [source]
 * @property {string} [reason] Why it has no name, or why its stacks are cut.
 * @property {string} [remedy]
 * @property {boolean} [blames_image]
 * @property {string} [id] The same in every view, for the address.
 * @property {string} [label] Its name, shortened if that is long.
 * @property {string} [searched]
 */

/**
 * Trace N is steps[starts[N]] up to steps[starts[N + 1]]: a program, perhaps a cut, and functions.
 * The other lists without a comment have an item for each trace.
 * @typedef {object} View
 * @property {any} facts As they were written.
 * @property {Entry[]} entries
 * @property {Map<string, number>} numbers Of entries, by id.
 * @property {Uint32Array} starts
 * @property {Uint32Array} steps
 * @property {Int32Array} [places] Beside each step, its location or -1.
 * @property {number[][]} [lines] By location: pairs of a file or -1, and a line; the innermost first.
 * @property {Float64Array} [event]
 * @property {Float64Array} [task]
 * @property {Float64Array} [count]
 * @property {Float64Array} [period] The nanoseconds of one sample, at the speed of the CPUs that took it.
 * @property {Float64Array} [wait] With wall time: one of facts.waits plus one, or 0.
 * @property {Float64Array[]} [stored] If samples were lost: see write_stored().
 * @property {Float64Array[]} [costs] In a comparison: see put_costs().
 * @property {{side: number, fraction: number, amounts: Float64Array}[]} [batches] See write_batches().
 * @property {{time: Float64Array, trace: Float64Array, weight: Float64Array, rounding: Float64Array,
 *             tid: Float64Array, cpu: Float64Array}} [moments]
 */

/** @type {View[]} */
const views = [];

class Numbers {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	/** @returns {number} */
	next() {
		let byte, value = 0, scale = 1;

		do {
			byte = this.bytes[this.at++];
			value += (byte & 127) * scale;
			scale *= 128;
		} while (byte & 128);
		return value;
	}

	/** All of them, as rows of @width. @type {(width: number) => Float64Array[]} */
	columns(width) {
		const rows = this.bytes.reduce((count, byte) => count + Number(byte < 128), 0) / width;
		const columns = Array.from({ length: width }, () => new Float64Array(rows));

		for (let row = 0; row < rows; row++) {
			for (const column of columns)
				column[row] = this.next();
		}
		return columns;
	}
}

/** @type {(text: string) => Promise<Numbers>} */
async function unpack(text) {
	const characters = atob(text), bytes = new Uint8Array(characters.length);

	for (let i = 0; i < bytes.length; i++)
		bytes[i] = characters.charCodeAt(i);
	const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));

	return new Numbers(new Uint8Array(await new Response(inflated).arrayBuffer()));
}

/** Leaves @room(N) items free before stack N. @type {(numbers: Numbers, count: number, room: (trace: number) => number) => [Uint32Array, Int32Array]} */
function readStacks(numbers, count, room) {
	const starts = new Uint32Array(count + 1);

	for (let trace = 0; trace < count; trace++) {
		const shared = numbers.next(), own = numbers.next();

		for (let i = 0; i < own; i++)
			numbers.next();
		starts[trace + 1] = starts[trace] + room(trace) + shared + own;
	}
	const frames = new Int32Array(starts[count]);

	numbers.at = 0;
	for (let trace = 0, previous = 0; trace < count; trace++) {
		const shared = numbers.next(), own = numbers.next(), first = starts[trace] + room(trace);

		frames.fill(-1, starts[trace], first).copyWithin(first, previous, previous + shared);
		for (let i = 0; i < own; i++)
			frames[first + shared + i] = numbers.next();
		previous = first;
	}
	return [starts, frames];
}

/** Two 26-bit hashes. @type {(text: string) => string} */
function idOf(text) {
	let low = 1, high = 2;

	for (let i = 0; i < text.length; i++) {
		low = Math.imul(low ^ text.charCodeAt(i), 16777619);
		high = Math.imul(high + text.charCodeAt(i), 2654435761) ^ high >>> 15;
	}
	return ((high >>> 6) * 2 ** 26 + (low >>> 6)).toString(36);
}

/** @type {(entries: Entry[]) => Map<string, number>} */
function identify(entries) {
	giveLabels(entries);
	for (const entry of entries) {
		entry.id = idOf(`${entry.kind === "group"}\n${entry.image}\n${entry.source}\n${entry.name}`);
		entry.searched = isFunction(entry) ? `${entry.name}\n${baseName(entry.image)}`.toLowerCase() : "";
	}
	return new Map(entries.map((entry, number) => [entry.id, number]));
}

/** @type {(entry: Entry) => boolean} */
const isFunction = entry => entry.kind !== "group" && entry.kind !== "cut";

/** Functions, then a program for each image, then a cut for each cause. @type {(facts: any, programs: Set<number>) => Entry[]} */
function entriesOf(facts, programs) {
	const kinds = { kernel: "kernel", module: "kernel", python: "Python", anonymous: "generated" };

	return [
		...facts.functions.map(each => each.image === undefined ? { ...each, image: "", kind: "cut" } : {
			...each,
			image: facts.images[each.image].name,
			kind: kinds[facts.images[each.image].kind] ?? (programs.has(each.image) ? "program" : "library"),
		}),
		...facts.images.map(image => ({ name: baseName(image.name), image: image.name, kind: "group" })),
		...facts.cuts.map(cut => ({ ...cut, name: `[stack cut: ${cut.name}]`, image: "", kind: "cut" })),
	];
}

/** @type {(facts: any) => Promise<View>} */
async function readView(facts) {
	const [event, task, program, cut, count, period] = (await unpack(facts.traces)).columns(6);
	const [starts, places] = readStacks(await unpack(facts.stacks), count.length, trace => cut[trace] ? 2 : 1);
	const locations = await unpack(facts.locations), functionAt = [], lines = [];
	const entries = entriesOf(facts, new Set(program)), steps = new Uint32Array(places.length);

	while (locations.at < locations.bytes.length) {
		functionAt.push(locations.next());
		const links = locations.next();

		lines.push(links ? Array.from({ length: 2 * links }, (_, i) => locations.next() - 1 + i % 2) : null);
	}
	for (let i = 0; i < places.length; i++)
		steps[i] = places[i] < 0 ? 0 : functionAt[places[i]];
	for (let trace = 0; trace < count.length; trace++) {
		steps[starts[trace]] = facts.functions.length + program[trace];
		if (cut[trace])
			steps[starts[trace] + 1] = facts.functions.length + facts.images.length + cut[trace] - 1;
	}
	/** @type {View} */
	const view = { facts, entries, numbers: identify(entries), starts, steps, places, lines, event, task, count, period };

	if (facts.waits)
		[view.wait] = (await unpack(facts.wait_of)).columns(1);
	if (facts.timeline) {
		const [time, trace, weight, zigzag, tid, cpu] = (await unpack(facts.timeline.moments)).columns(6);

		for (let i = 1; i < time.length; i++)
			time[i] += time[i - 1];
		view.moments = { time, trace, weight, rounding: zigzag.map(code => code % 2 ? -(code + 1) / 2 : code / 2), tid, cpu };
	}
	if (facts.timeline?.stored)
		view.stored = (await unpack(facts.timeline.stored)).columns(2);
	return view;
}

/** @type {() => Promise<View>} */
async function readComparison() {
	const costs = (await unpack(profile.costs)).columns(6);
	const [starts, steps] = readStacks(await unpack(profile.stacks), costs[0].length, () => 0);
	const entries = profile.functions.map(({ name, image }) =>
		({ name: name ?? image, image: image ?? "", kind: name === null ? "group" : image === null ? "cut" : "program" }));
	const divided = (amounts, side) => amounts.map(amount => amount / profile.comparison.sides[side].divisor);
	const batches = await Promise.all(profile.batches.map(async ({ side, millionths, amounts }) =>
		({ side, fraction: millionths / 1e6, amounts: divided((await unpack(amounts)).columns(1)[0], side) })));

	[costs[1], costs[3]] = [divided(costs[1], 0), divided(costs[3], 1)];
	return { facts: profile, entries, numbers: identify(entries), starts, steps: Uint32Array.from(steps), costs, batches };
}

/** @type {() => Promise<void>} */
async function readViews() {
	views.push(...await Promise.all(profile.comparison ? [readComparison()] : profile.views.map(readView)));
}
