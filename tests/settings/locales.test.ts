import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

const read = (file) => JSON.parse(readFileSync(join(ROOT, "locales", file), "utf8"));
const slotsByKey = (file) => Object.entries(read(file)).map(([key, text]) => [key, text.match(/\{\w+\}/g)?.sort()]);

test("all nine languages have the same keys and placeholders", () => {
	const files = readdirSync(join(ROOT, "locales"));
	assert.equal(files.length, 9);
	for (const file of files) assert.deepEqual(slotsByKey(file), slotsByKey("en.json"), file);
});

test("in each language every ending of a run begins with the same words", () => {
	const keys = Object.entries(read("en.json")).flatMap(([key, text]) => (text.startsWith("Run ended:") ? key : []));
	for (const file of readdirSync(join(ROOT, "locales"))) {
		const openings = new Set(keys.map((key) => read(file)[key].split(/[:：]/)[0]));
		assert.equal(openings.size, 1, `${file}: ${[...openings]}`);
	}
});

const SECOND_WORDS = {
	"locales/zh.json": /运行|方框|列表/,
	"README_zh-CN.md": /运行|方框|列表|检出目录|脚本化/,
	"locales/pt.json": /arquivo/,
	"locales/ru.json": /сесси/,
	"locales/uk.json": /сесі/,
};
test("no translation has a second word for a run, a box, the list, a file or a session", () => {
	for (const [file, words] of Object.entries(SECOND_WORDS))
		assert.equal(readFileSync(join(ROOT, file), "utf8").match(words)?.[0], undefined, file);
});

const CHOICES = {
	LANG: { env: { LANG: "zh_CN.UTF-8" } },
	"rpiv-i18n's --locale flag": {
		extensions: [join(ROOT, "node_modules/@juicesharp/rpiv-i18n"), ROOT],
		args: ["--locale", "zh"],
	},
};
for (const [name, options] of Object.entries(CHOICES)) {
	test(`[slow] ${name} sets the person's language, and the model still reads English`, async (t) => {
		const pi = await startRpc(await createSandbox(t), options);
		assert.equal((await pi.type("/todos add A")).message, "已添加 #1：A");
		assert.equal(pi.frames()[0][0], "● 任务清单 (0/1)");
		assert.match((await pi.type("/todos")).message, /待处理/);
		assert.match((await pi.type("/todos done 9")).message, /任务 #9 不存在/);
		assert.equal((await pi.todo({ id: 9 })).content[0].text, "Error: #9 not found\nOpen: #1 A");
	});
}

test("/reload takes up a new language", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write(".config/rpiv-i18n/locale.json", { locale: "de" });
	const host = await openSession(sandbox, { list: ["A"] });
	await host.session.reload();
	assert.equal((await host.type("/todos start 1")).message, "Begonnen: #1 A");
	sandbox.write(".config/rpiv-i18n/locale.json", { locale: "zh" });
	await host.session.reload();
	assert.equal(host.frames.at(-1)[0], "● 任务清单 (0/1)");
	assert.equal((await host.type("/todos done")).message, "已完成 #1 A");
	// The language belongs to the process, which other tests share.
	sandbox.write(".config/rpiv-i18n/locale.json", { locale: "en" });
	await host.session.reload();
});
