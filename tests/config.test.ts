import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startRpc } from "./support/rpc.ts";
import { createSandbox, subjects } from "./support/sandbox.ts";

const DEFAULTS = { fields: 14, lines: 12, hint: "└─ ctrl+shift+t to expand" };
const SLOPPY = '\ufeff{\r\n"maxWidgetLines": "8",\r\n"Schema": " Minimal",\r\n"collapseKey": "Alt + O"\r\n}\r\n';
const CHOSEN = { fields: 6, lines: 8, hint: "└─ alt+o to expand" };

/** The settings as they show in use, and the warnings over several frames and two sessions. */
async function observe(sandbox, env) {
	const pi = await startRpc(sandbox, { env });
	await pi.send("new_session");
	await pi.todo({ tasks: subjects(20) });
	const lines = pi.frames().at(-1).length;
	await pi.type("/todos toggle");
	assert.equal(pi.stderr(), "");
	const fields = Object.keys(sandbox.model.requests[0].tools.at(-1).function.parameters.properties).length;
	return { fields, lines, hint: pi.frames().at(-1)[1], warnings: pi.notices().map((notice) => notice.message) };
}

const READABLE = {
	"a byte-order mark, CRLF, quoted numbers and any letter case": [SLOPPY, CHOSEN],
	"UTF-16": [Buffer.from(SLOPPY, "utf16le"), CHOSEN],
	"full-width text": [{ maxWidgetLines: "８", schema: "ｍｉｎｉｍａｌ", collapseKey: "ａｌｔ＋ｏ" }, CHOSEN],
	"an empty file": ["\n", DEFAULTS],
	"the shortcut off": [
		{ collapseKey: "OFF", maxWidgetLines: null },
		{ ...DEFAULTS, hint: "└─ collapsed" },
	],
};
for (const [name, [config, expected]] of Object.entries(READABLE)) {
	test(`config with ${name}`, async (t) => {
		assert.deepEqual(await observe(await createSandbox(t, { config })), { ...expected, warnings: [] });
	});
}

const UNREADABLE = {
	"broken JSON": [(sandbox) => sandbox.writeConfig('{"maxWidgetLines": 8,}'), /JSON at position/],
	"an array": [(sandbox) => sandbox.writeConfig("[]"), /cannot be \[\]/],
	"a folder": [(sandbox) => sandbox.write(".config/rpiv-todo/config.json/inside", ""), /EISDIR/],
};
for (const [name, [arrange, cause]] of Object.entries(UNREADABLE)) {
	test(`a config file that is ${name} is named once, and the defaults apply`, async (t) => {
		const sandbox = await createSandbox(t);
		arrange(sandbox);
		const { warnings, ...settings } = await observe(sandbox);
		assert.deepEqual(settings, DEFAULTS);
		assert.equal(warnings.length, 1);
		assert.match(warnings[0], cause);
		assert.ok(warnings[0].includes(join(sandbox.home, ".config/rpiv-todo/config.json")));
	});
}

test("each bad value is named once, and the good ones still apply", async (t) => {
	const config = {
		schema: "minimal",
		maxWidgetLines: 2,
		collapseKey: "ctr+]",
		remindAfter: "often",
		guidance: { promptGuidelines: [1] },
	};
	const { warnings, ...settings } = await observe(await createSandbox(t, { config }));
	assert.deepEqual(settings, { ...DEFAULTS, fields: 6 });
	assert.deepEqual(
		warnings.map((warning) => warning.match(/config\.json: (.*) \(expected/)[1]),
		[
			'collapseKey cannot be "ctr+]"',
			'remindAfter cannot be "often"',
			"maxWidgetLines cannot be 2",
			"promptGuidelines cannot be [1]",
		],
	);
});

test("XDG_CONFIG_HOME wins if it has the file, else ~/.config is read", async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 4 } });
	const env = { XDG_CONFIG_HOME: "~/xdg" };
	assert.equal((await observe(sandbox, env)).lines, 4);
	sandbox.write("xdg/rpiv-todo/config.json", { maxWidgetLines: 6 });
	assert.equal((await observe(sandbox, env)).lines, 6);
});

test("maxWidgetLines needs no reload", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.todo({ tasks: subjects(20) });
	sandbox.writeConfig({ maxWidgetLines: 3 });
	await pi.type("/todos");
	assert.deepEqual(
		pi.frames().map((frame) => frame.length),
		[12, 3],
	);
});
