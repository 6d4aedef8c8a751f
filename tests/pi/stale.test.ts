import assert from "node:assert/strict";
import { test } from "node:test";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

const theme = { fg: (_color, text) => text, strikethrough: (text) => text };

/** Everything that Pi can call back into, each with an event that makes it do its work. */
function callbacksOf({ session }) {
	const [{ handlers, commands, shortcuts }] = session.resourceLoader.getExtensions().extensions;
	const messages = [{ role: "user" }, { role: "toolResult", toolName: "todo", isError: true, content: [] }];
	const events = [...handlers].toSorted(([name]) => (name === "session_shutdown" ? 1 : -1));
	return [
		...["", "add X", "toggle", "help", "done 99", "board", "run", "copy", "carry"].map(
			(input) => (ctx) => commands.get("todos").handler(input, ctx),
		),
		shortcuts.get("ctrl+shift+t").handler,
		...events.flatMap(([, list]) =>
			list.flatMap((handler) => messages.map((message) => (ctx) => handler({ toolName: "todo", message }, ctx))),
		),
	];
}

for (const mode of ["rpc", "tui"]) {
	for (const ending of ["dispose", "reload"]) {
		test(`after Pi's ${ending}, no ${mode} callback throws, draws or saves`, async (t) => {
			const host = await openSession(await createSandbox(t), { mode, ui: { theme }, list: ["A"] });
			const component = mode === "tui" && host.frames[0]({ requestRender() {} }, theme);
			if (component) assert.deepEqual(component.render(80), ["● Todos (0/1)", "└─ ○ #1 A", ""]);
			const ctx = host.session.extensionRunner.createCommandContext();
			const callbacks = callbacksOf(host);
			await host.session[ending]();
			assert.throws(() => ctx.ui, /stale after session replacement/);

			const activity = () => [host.frames.length, host.notices.length, host.sessionManager.getEntries().length];
			const before = activity();
			if (component) assert.deepEqual(component.render(80), []);
			for (const callback of callbacks) await callback(ctx);
			assert.deepEqual(activity(), before);
		});
	}
}

const MESSAGES = {
	"ctx is stale after session replacement": false,
	"Session is no longer valid": false,
	"a stale cake": true,
};
for (const [message, reachesHost] of Object.entries(MESSAGES)) {
	test(`"${message}" from the UI ${reachesHost ? "reaches the host" : "is swallowed"}`, async (t) => {
		const fail = () => {
			throw new Error(message);
		};
		const host = await openSession(await createSandbox(t), { ui: { setWidget: fail, notify: fail }, list: ["A"] });
		const shortcut = host.session.extensionRunner.getShortcuts({}).get("ctrl+shift+t");
		const steps = [
			() => {},
			() => host.type("/todos"),
			() => host.type("/todos add B"),
			() => host.type("/todos toggle"),
			() => host.run("ok"),
			async () => shortcut.handler(host.session.extensionRunner.createContext()),
		];
		for (const step of steps) {
			await Promise.resolve(step()).catch((error) => host.errors.push(error.message));
			assert.deepEqual(host.errors.splice(0), reachesHost ? [message] : [], String(step));
		}
		assert.equal(host.tasks().length, 2);
	});
}

test("between session_shutdown and invalidation, a command no longer draws", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A"] });
	await host.shutDown("new");
	await host.type("/todos add B");
	await host.type("/todos toggle");
	assert.deepEqual(host.frames.slice(1), [undefined]);
});
