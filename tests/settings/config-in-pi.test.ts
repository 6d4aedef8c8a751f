import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

test("[slow] in Pi, the file under XDG_CONFIG_HOME wins, a bad value is named once, and maxWidgetLines needs no reload", async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 4 } });
	const write = (text) => sandbox.write("xdg/rpiv-todo/config.json", Buffer.from(`\ufeff${text}`, "utf16le"));
	const file = '// mine\n{ "maxWidgetLines": 8, /* lean */ "schema": "minimal", "collapseKey": "alt+o", }'.replace(
		"}",
		'"remindAfter": "often" }',
	);
	const path = write(file);
	const pi = await startRpc(sandbox, { env: { XDG_CONFIG_HOME: "~/xdg" } });
	await pi.send("new_session");
	await pi.todo({ tasks: subjects(20) });
	write(file.replace("8", "3"));
	await pi.type("/todos toggle");
	await pi.type("/todos toggle");
	assert.deepEqual(
		pi.frames().map((frame) => frame.length),
		[8, 2, 3],
	);
	assert.equal(pi.frames()[1][1], "└─ alt+o to expand");
	assert.equal(Object.keys(sandbox.model.requests[0].tools.at(-1).function.parameters.properties).length, 6);
	const warning = `${path}: remindAfter cannot be "often" (expected: 0, 1, 2, …). The default applies.`;
	assert.deepEqual([pi.notices().map(({ message }) => message), pi.stderr()], [[warning], ""]);
});

test("in Pi, ~/.config is read if XDG_CONFIG_HOME has no file, and one that cannot be read is named once", async (t) => {
	const sandbox = await createSandbox(t);
	const path = join(sandbox.write(".config/rpiv-todo/config.json/inside", ""), "..");
	sandbox.env.XDG_CONFIG_HOME = sandbox.cwd;
	const host = await openSession(sandbox);
	await host.todo({ tasks: subjects(20) });
	assert.equal(host.frames.at(-1).length, 12);
	assert.equal(host.notices.length, 1);
	assert.ok(host.notices[0].message.startsWith(`Cannot read ${path}: EISDIR`));
});
