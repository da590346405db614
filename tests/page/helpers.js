// SPDX-License-Identifier: GPL-2.0
// For browse's expressions. They read what the page shows, and none of its variables.
/* eslint-disable no-unused-vars, no-redeclare */

const all = selector => [...document.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const find = (selector, text) => all(selector).find(each => each.textContent === text);
const texts = selector => all(selector).map(each => each.textContent);

const centreOf = target => {
	const box = target.getBoundingClientRect();

	return [box.x + Math.min(box.width / 2, 30), box.y + Math.min(box.height / 2, 8)];
};

const inSight = target => target.contains(document.elementFromPoint(...centreOf(target)));

/** Scrolls as a reader would, and fails if something else is then in the way. */
const pointAt = target => {
	target.scrollIntoView({ block: "nearest", inline: "nearest" });
	if (!inSight(target))
		throw new Error(`${target.textContent} is out of sight`);
	return centreOf(target);
};

/** For drag: from so many pixels before a mark's line up to it. */
const beforeMark = pixels => {
	const { x } = one("#mark-lines i").getBoundingClientRect();

	return [x - pixels, one("#track-window").getBoundingClientRect().y + 8, x];
};

/** For drag: between two fractions of the tracks' width. */
const across = (from, to) => {
	const box = one("#lanes").getBoundingClientRect();

	return [box.x + from * box.width, one("#track-window").getBoundingClientRect().y + 8, box.x + to * box.width];
};

const row = number => all(".frame").filter(frame => frame.offsetTop === 19 * number);
const widest = frames => frames.reduce((a, b) => b.offsetWidth > a.offsetWidth ? b : a);

/** The widest frame among those with one of these names. */
const widestOf = (...names) => widest(all(".frame").filter(frame => names.includes(frame.textContent))).textContent;

/** The least ratio of contrast between a frame and its label, as WCAG defines it. */
const leastContrast = () => {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(value => value / 255)
		.map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
		.reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0.05);

	return Math.min(...all(".frame").map(frame => getComputedStyle(frame)).map(style =>
		Math.exp(Math.abs(Math.log(luminance(style.color) / luminance(style.backgroundColor)))) * style.opacity));
};

/** Sets a menu or a box, as the keys would. */
const choose = (id, value) => Object.assign(one(`#${id}`), { value }).dispatchEvent(new Event("change"));

/** Every figure of the selection, for compare. */
const figures = () => {
	const count = cell => Number(cell.querySelector("small")?.textContent.replaceAll(",", "").replace("\u2212", "-") ?? 0);
	const rows = selector => all(selector).filter(each => !each.matches(".titles, .gap")).map(each => [...each.cells]
		.map(cell => cell.matches(".cost") ? count(cell) : cell.firstChild?.dataset?.name ?? cell.textContent));

	return {
		command: one("#command").textContent, figures: texts(".figure"), selected: one("#selected").title,
		functions: rows("#functions tbody tr"), callers: rows("#callers tr"), callees: rows("#callees tr"),
		source: rows("#source tr"), instructions: rows("#instructions tr"),
		frames: row(1).map(frame => [frame.textContent, parseFloat(frame.style.width)]),
		titles: all("#functions tbody tr").map(each => [each.cells[0].title, each.cells[1].title]),
	};
};
