// SPDX-License-Identifier: GPL-2.0
// The profile, what the reader has chosen, and helpers for the parts that follow.
"use strict";

/** @type {(id: string) => any} */
const byId = id => document.getElementById(id);

const profile = JSON.parse(byId("profile").textContent);

const view = {
	event: 0,
	/** A function's number. */
	selected: -1,
	search: "",
};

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

/** @type {(count: number) => string} */
const grouped = count => count.toLocaleString("en-US");

/** @type {() => number} */
const totalSamples = () => profile.events[view.event].samples;

/** Never rounds to all or nothing. @type {(count: number, total: number) => string} */
function percent(count, total) {
	const share = total ? 100 * count / total : 0;

	if (count === 0 || count === total)
		return `${share}%`;
	return share < 0.05 ? "<0.1%" : `${Math.min(share, 99.9).toFixed(1)}%`;
}

/** Its bar is full at @fullBar. @type {(count: number, total: number, fullBar?: number) => HTMLElement} */
function costCell(count, total, fullBar = total) {
	const cell = element("td", "cost");

	if (count) {
		cell.append(element("small", "", grouped(count)), element("span", "", percent(count, total)));
		cell.style.setProperty("--share", `${100 * count / fullBar}%`);
	}
	return cell;
}

/** @type {(number: number) => HTMLElement} */
function functionCell(number) {
	const { name, imageName } = profile.functions[number];
	const link = element("a", "", name);

	link.setAttribute("href", `#function-${number}`);
	link.title = `${name} in ${imageName}`;
	return element("td", "name", link);
}

/** @type {(number: number) => boolean} */
const matchesSearch = number => profile.functions[number].searched.includes(view.search);

for (const entry of profile.functions) {
	entry.imageName = baseName(profile.images[entry.image].name);
	entry.searched = `${entry.name}\n${entry.imageName}`.toLowerCase();
}
