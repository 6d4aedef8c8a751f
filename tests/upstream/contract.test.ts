// Everything that src/ takes from upstream. An upgrade that changes any of it fails here first.

import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSandbox, ROOT } from "../support/sandbox.ts";
import { jiti, source as ours } from "../support/source.ts";
import { listOf } from "../support/tasks.ts";

const upstream = (file) => jiti.import(`@juicesharp/rpiv-todo/${file}`);
const readJson = (file) => JSON.parse(readFileSync(join(ROOT, file), "utf8"));
const theme = { fg: (_color, text) => text, bold: (text) => text, strikethrough: (text) => text };
Object.assign(process.env, (await createSandbox(test)).env);

test("the installed versions are the pinned ones", () => {
	const { dependencies } = readJson("package.json");
	for (const [name, version] of Object.entries(dependencies)) {
		assert.equal(readJson(`node_modules/${name}/package.json`).version, version);
	}
});

test("only src/upstream imports upstream, and every name that it takes from there exists", async () => {
	const sources = globSync(["index.ts", "src/**/*.ts"], { cwd: ROOT }).map((file) => [
		file,
		readFileSync(join(ROOT, file), "utf8"),
	]);
	for (const [file, source] of sources) if (source.includes('"@juicesharp/')) assert.match(file, /^src.upstream/);
	const engine = (await ours("upstream/engine.ts")).upstream;
	const uses = sources.flatMap(([, source]) => [...source.matchAll(/const \{([^}]+)\} = upstream\.(\w+)/g)]);
	const names = uses.flatMap(([, list, module]) => list.split(",").map((part) => [module, part.match(/\w+/)[0]]));
	for (const [module, name] of names) assert.notEqual(engine[module][name], undefined, `${module} lacks ${name}`);
	assert.ok(names.length > 10);
});

test("the names and defaults that we restate are upstream's", async () => {
	const types = await upstream("tool/types.ts");
	const { ACTIONS, COMMAND_NAME, STATUSES, TOOL_NAME } = await ours("upstream/schema.ts");
	assert.equal(TOOL_NAME, types.TOOL_NAME);
	assert.equal(COMMAND_NAME, types.COMMAND_NAME);
	assert.deepEqual(ACTIONS, types.TodoParamsSchema.properties.action.enum);
	assert.deepEqual(STATUSES, types.TodoParamsSchema.properties.status.enum);
	const [config, settings] = [await upstream("config.ts"), await ours("upstream/settings.ts")];
	for (const name of ["DEFAULT_COLLAPSE_KEY", "COLLAPSE_KEY_OFF", "DEFAULT_MAX_WIDGET_LINES"]) {
		assert.equal(settings[name], config[name]);
	}
	assert.deepEqual(["alt+o", "ctr+]"].map(settings.isValidCollapseKeySpec), [true, false]);
});

test("declaring the tool leaves upstream's schema as it was", async () => {
	const { TodoParamsSchema } = await upstream("tool/types.ts");
	const before = JSON.stringify(TodoParamsSchema);
	const { parameters } = (await ours("model/declaration.ts")).declareTool({ schema: "full", guidance: {} });
	parameters.required.push("id");
	parameters.properties.action.enum.pop();
	assert.equal(JSON.stringify(TodoParamsSchema), before);
	assert.match(before, /"description":"Task id/);
});

test("the tool and the command work on a lent list, change none of it, and leave the store empty", async () => {
	const { runUpstream, upstreamListText } = await ours("upstream/intercept.ts");
	const list = listOf(["One"]);
	const created = await runUpstream(list, { action: "create", subject: "Two" });
	assert.equal(created.text, "Created #2: Two (pending)");
	assert.deepEqual(created.details, {
		action: "create",
		params: { action: "create", subject: "Two" },
		...listOf(["One", "Two"]),
	});
	const updated = await runUpstream(list, { action: "update", id: 1, owner: "" });
	assert.notEqual(updated.details.tasks[0], list.tasks[0]);
	assert.deepEqual(list, listOf(["One"]));

	assert.equal(await upstreamListText(list), "1 pending\n── Pending ──\n  ○ #1 One");
	const store = await upstream("state/store.ts");
	assert.equal(store.getActiveRenderSession(), "");
	assert.deepEqual(store.getState((await ours("upstream/state.ts")).standInSessionManager.getSessionId()), listOf([]));
});

test("the errors that we pass on or restate read as we expect", async () => {
	const { runUpstream } = await ours("upstream/intercept.ts");
	const list = listOf([{ subject: "One", status: "completed" }]);
	const errorOf = async (params) =>
		(await runUpstream(list, { action: "update", status: "pending", ...params })).details.error;
	assert.equal(await errorOf({ id: 9 }), "#9 not found");
	assert.equal(await errorOf({ action: "create" }), "subject required for create");
	assert.equal(await errorOf({}), "id required for update");
	list.tasks.push({ id: 2, subject: "Two", status: "deleted" });
	assert.equal(await errorOf({ action: "delete", id: 2 }), "#2 is already deleted");
	assert.equal(await errorOf({ id: 1 }), "illegal transition completed → pending");
});

test("the lines that hosts get equal upstream's own whenever that keeps the active tasks in view", async () => {
	const { TodoOverlay } = await ours("upstream/rendering.ts");
	const { withUpstreamState } = await ours("upstream/state.ts");
	const { createOverlay } = await ours("ui/overlay.ts");
	let component;
	const ui = {
		theme,
		setWidget(_key, factory) {
			component = factory({ requestRender() {} }, theme);
		},
	};
	for (const completed of [0, 1, 5, 12]) {
		for (const pending of [0, 5, 9, 10, 11, 20]) {
			const statuses = [...Array(completed).fill("completed"), "in_progress", ...Array(pending).fill("pending")];
			const list = listOf(statuses.map((status, index) => ({ subject: `└─ ✓ ${index}`, status })));
			const bare = new TodoOverlay();
			const lean = createOverlay("ctrl+shift+t", (paint) => paint);
			bare.setUICtx(ui);
			const paint = () => component.render(200).filter(Boolean);
			const expected = withUpstreamState(list, () => {
				bare.update();
				const open = paint();
				bare.toggleCollapse();
				return [open, paint()];
			});
			const frames = [];
			const ctx = { hasUI: true, mode: "rpc", ui: { setWidget: (_key, lines) => frames.push(lines) } };
			for (const isCollapsed of [false, true]) lean.draw(ctx, { plan: list.tasks, isCollapsed });
			assert.deepEqual(frames, expected);
		}
	}
});
