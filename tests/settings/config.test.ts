import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";

const { parseConfig } = await source("settings/config-file.ts");
const parse = (file) => parseConfig(Buffer.from(file.constructor === Object ? JSON.stringify(file) : file));

const DEFAULTS = {
	schema: "full",
	remindAfter: 25,
	maxWidgetLines: undefined,
	collapseKey: "ctrl+shift+t",
	boardKey: "alt+l",
	endOnAnswer: undefined,
	keepFinished: 20,
	announce: false,
	checkSeconds: 600,
	trimAfter: 20_000,
	guidance: { description: undefined, promptSnippet: undefined, promptGuidelines: undefined },
	problems: [],
};
const SLOPPY = '\ufeff{\r\n"maxWidgetLines": "8",\r\n"Schema": " Minimal",\r\n"collapseKey": "Alt + O"\r\n}\r\n';
const COMMENTED = '// mine\n{ "maxWidgetLines": 8, /* lean */ "schema": "minimal", "collapseKey": "alt+o", }';
const CHOSEN = { schema: "minimal", maxWidgetLines: 8, collapseKey: "alt+o" };

const READABLE = {
	"a byte-order mark, CRLF, quoted numbers and any letter case": [SLOPPY, CHOSEN],
	"UTF-16, little-endian": [Buffer.from(SLOPPY, "utf16le"), CHOSEN],
	"UTF-16, big-endian": [Buffer.from(SLOPPY, "utf16le").swap16(), CHOSEN],
	"comments and a trailing comma": [COMMENTED, CHOSEN],
	"full-width text": [{ maxWidgetLines: "８", schema: "ｍｉｎｉｍａｌ", collapseKey: "ａｌｔ＋ｏ" }, CHOSEN],
	"nothing in it": ["\n", {}],
	"only a comment": ["// later", {}],
	"the shortcuts off": [
		{ collapseKey: "OFF", boardKey: "off", maxWidgetLines: null },
		{ collapseKey: undefined, boardKey: undefined },
	],
	"the board's key taken for collapsing": [{ collapseKey: "alt+l" }, { collapseKey: "alt+l", boardKey: undefined }],
	"switches and counts": [
		{ announce: "On", endOnAnswer: false, keepFinished: 0 },
		{ announce: true, endOnAnswer: false, keepFinished: 0 },
	],
	"every finished task kept": [{ keepFinished: "All" }, { keepFinished: Infinity }],
};
for (const [name, [file, chosen]] of Object.entries(READABLE)) {
	test(`config with ${name}`, () => assert.deepEqual(parse(file), { ...DEFAULTS, ...chosen }));
}

test("a file that is no JSON object names the cause, and the defaults apply", () => {
	const cause = "CommaExpected, line 3";
	assert.deepEqual(parse('{\n"schema": "minimal"\n"remindAfter": 1}'), { ...DEFAULTS, problems: [{ cause }] });
	assert.deepEqual(parse("[]"), { ...DEFAULTS, problems: [{ key: "JSON", value: "[]", expected: "{…}" }] });
});

test("each bad value is named, and the good ones still apply", () => {
	const bad = {
		collapseKey: "ctr+]",
		boardKey: "ctrl+shift+t",
		remindAfter: "often",
		maxWidgetLines: 2,
		endOnAnswer: 2,
		keepFinished: -1,
	};
	const config = parse({ schema: "minimal", ...bad, guidance: { promptGuidelines: [1] } });
	assert.deepEqual({ ...config, problems: [] }, { ...DEFAULTS, schema: "minimal" });
	assert.deepEqual(
		config.problems.map(({ key, value }) => [key, JSON.parse(value)]),
		[...Object.entries(bad), ["promptGuidelines", [1]]],
	);
});
