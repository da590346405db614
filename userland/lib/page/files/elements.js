// SPDX-License-Identifier: GPL-2.0
// Making elements, and writing numbers.
"use strict";

/** @type {(id: string) => any} */
const byId = id => document.getElementById(id);

/**
 * The only way that elements are made. Strings become text nodes, never markup.
 * @type {(tag: string, className: string, ...children: (string | Node)[]) => HTMLElement}
 */
function element(tag, className, ...children) {
	const made = document.createElement(tag);

	if (className)
		made.className = className;
	made.append(...children);
	return made;
}

/** @type {(parent: HTMLElement, children: Node[]) => void} */
function fill(parent, children) {
	const fragment = document.createDocumentFragment();

	children.forEach(child => fragment.append(child));
	parent.replaceChildren(fragment);
}

/** @type {(path: string) => string} */
const baseName = path => path.slice(path.lastIndexOf("/") + 1) || path;

const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {(count: number) => string} */
const grouped = count => NUMBERS.format(count);

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds to all or nothing. @type {(count: number, total: number) => string} */
function percent(count, total) {
	const share = total ? 100 * count / total : 0;

	if (count === 0 || count === total)
		return `${share}%`;
	return share < 0.05 ? "<0.1%" : `${Math.min(share, 99.9).toFixed(1)}%`;
}

/** @type {(nanoseconds: number) => string} */
function duration(nanoseconds) {
	if (nanoseconds >= 1e9)
		return `${(nanoseconds / 1e9).toFixed(2)} s`;
	return `${Number((nanoseconds / 1e6).toPrecision(3))} ms`;
}

/** @type {<K>(sums: Map<K, number>, key: K, amount: number) => void} */
const addTo = (sums, key, amount) => void sums.set(key, (sums.get(key) ?? 0) + amount);

/** @type {<K>(sums: Map<K, number>) => [K, number][]} */
const largestFirst = sums => [...sums].filter(entry => entry[1]).sort((a, b) => b[1] - a[1]);

/**
 * Makes the links of a list one stop for Tab. The arrow keys move among them.
 * @type {(list: HTMLElement, stop: HTMLElement) => void}
 */
function setTabStop(list, stop) {
	list.querySelectorAll("a[tabindex='0']").forEach(link => link.setAttribute("tabindex", "-1"));
	stop?.setAttribute("tabindex", "0");
}

/** @type {(event: KeyboardEvent) => void} */
function moveInList(event) {
	const list = /** @type {HTMLElement} */ (event.currentTarget), links = [...list.querySelectorAll("a")];
	const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
	const at = links.findIndex(link => link === event.target);

	if (!step || at < 0 || event.altKey)
		return;
	event.preventDefault();
	const next = links[Math.max(0, Math.min(at + step, links.length - 1))];

	setTabStop(list, next);
	next.focus();
}
