// SPDX-License-Identifier: GPL-2.0
const globals = require("globals");

module.exports = [
	require("@eslint/js").configs.recommended,
	{ files: ["**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
];
