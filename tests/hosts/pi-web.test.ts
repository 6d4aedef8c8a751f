import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { textOf, todo } from "../support/model.ts";
import { createSandbox, ROOT, readEntries, until } from "../support/sandbox.ts";

const HOST = join(import.meta.dirname, "pi-web");
const { chromium } = createRequire(join(HOST, "package.json"))("playwright-core");

async function startPiWeb(sandbox) {
	const probe = createServer().listen(0, "127.0.0.1");
	await once(probe, "listening");
	const { port } = probe.address();
	await once(probe.close(), "close");
	const bin = join(HOST, "node_modules/@agegr/pi-web/bin/pi-web.js");
	const env = { ...process.env, ...sandbox.env, NEXT_TELEMETRY_DISABLED: "1", PI_WEB_SKIP_VERSION_CHECK: "1" };
	const server = spawn(process.execPath, [bin, "-H", "127.0.0.1", "-p", String(port), "--no-open"], {
		env,
		stdio: "ignore",
		detached: true,
	});
	sandbox.onCleanup(() => process.kill(-server.pid, "SIGKILL"));
	const origin = `http://127.0.0.1:${port}`;
	await until(() => fetch(origin).catch(() => false));
	async function post(path, body) {
		const headers = { "content-type": "application/json" };
		const response = await fetch(`${origin}/api/agent/${path}`, {
			method: "POST",
			headers,
			body: JSON.stringify(body),
		});
		assert.ok(response.ok, await response.clone().text());
		return response.json();
	}
	return { origin, post };
}

async function startBrowser(sandbox, origin) {
	const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
	const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
	assert.ok(executablePath, "Install Chromium (apt-get install chromium), or set CHROMIUM to its path.");
	const browser = await chromium.launch({ executablePath });
	sandbox.onCleanup(() => browser.close());
	return async (sessionId) => {
		const page = await browser.newPage();
		await page.route(
			(url) => url.origin !== origin,
			(route) => route.abort(),
		);
		await page.goto(`${origin}/?session=${sessionId}`);
		return page;
	};
}

test("three pi-web sessions in one folder each show their own list in Chromium, and collapse and steer alone", async (t) => {
	const sandbox = await createSandbox(t, { settings: { extensions: [ROOT] } });
	const { origin, post } = await startPiWeb(sandbox);
	const openPage = await startBrowser(sandbox, origin);
	async function prompt(sessionId, ...replies) {
		const expected = sandbox.model.requests.length + replies.length;
		sandbox.model.script(...replies);
		await post(sessionId, { type: "prompt", message: "go" });
		await until(() => sandbox.model.requests.length === expected);
		await until(async () => !(await post(sessionId, { type: "get_state" })).data.isStreaming);
	}

	const names = ["Alpha", "Beta", "Gamma"];
	const sessions = [];
	for (const name of names) {
		const { sessionId } = await post("new", {
			cwd: sandbox.cwd,
			type: "ensure_session",
			provider: "test",
			modelId: "scripted",
		});
		await prompt(sessionId, todo({ tasks: [`${name} one`, `${name} two`], status: "in_progress" }), "Planned");
		sessions.push(sessionId);
	}
	const pages = [];
	for (const sessionId of sessions) pages.push(await openPage(sessionId));
	const panelOf = async (page) => (await page.innerText("body")).match(/^[●├└].*/gm)?.join("\n");
	const shows = (page, panel) =>
		until(
			async () => (await panelOf(page)) === panel,
			() => panel,
		);
	const listOf = (name) => `● Todos (0/2)\n├─ ◐ ${name} one\n└─ ○ ${name} two`;
	for (const [index, page] of pages.entries()) await shows(page, listOf(names[index]));

	async function toggle(page) {
		await page.locator("textarea").fill("/todos toggle");
		await page.keyboard.press("Enter");
	}
	await toggle(pages[1]);
	await shows(pages[1], "● Todos (0/2)\n└─ ctrl+shift+t to expand");
	for (const index of [0, 2]) assert.equal(await panelOf(pages[index]), listOf(names[index]));
	await toggle(pages[1]);
	await shows(pages[1], listOf("Beta"));

	await pages[2].locator("textarea").fill("/todos board");
	await pages[2].keyboard.press("Enter");
	const dialog = pages[2].getByRole("dialog");
	const choose = (name) => dialog.getByText(name, { exact: true }).click();
	await choose("○ #2 Gamma two");
	await choose("edit");
	assert.equal(await dialog.locator("textarea").inputValue(), "Gamma two");
	await dialog.locator("textarea").fill("<b>第二</b> ![x](/y.png)");
	await choose("Submit");
	await choose("◐ #1 Gamma one");
	await choose("tick");
	await choose("○ #2 <b>第二</b> ![x](/y.png)");
	await choose("Cancel");
	await dialog.getByText("⊕ add").waitFor();
	await choose("Cancel");
	await shows(pages[2], "● Todos (1/2)\n├─ ✓ Gamma one\n└─ ○ <b>第二</b> ![x](/y.png)");

	// pi-web's Pi is old enough to ignore a returned isError, and must still deliver a person's edits.
	await post(sessions[0], { type: "prompt", message: "/todos done 1" });
	await prompt(sessions[0], todo({ id: 9 }), "Sorry");
	assert.ok(
		sandbox.model.requests
			.at(-2)
			.messages.map(textOf)
			.includes("The user edited the todo list:\ncompleted #1 Alpha one (now completed)"),
	);
	const { sessionFile } = (await post(sessions[0], { type: "get_state" })).data;
	const { isError, details } = readEntries(sessionFile).findLast((entry) => entry.message?.toolName === "todo").message;
	assert.deepEqual([isError, details.tasks.length], [true, 2]);
});
