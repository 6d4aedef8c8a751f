import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { call, textOf, todo } from "../tests/support/model.ts";
import { openSession } from "../tests/support/sdk.ts";
import { inSandbox, planOf } from "./contenders.ts";

const PRICE = { fresh: 1.25, cached: 0.1 };

const named = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}-${index}.js`);
/** How many tasks there are, the files that each one reads, and how many lines it writes. */
export const JOBS = {
	"24 tasks, four files of their own each": [24, (task) => named(`own${task}`, 4)],
	"24 tasks, four files of their own each, by a model that also writes": [24, (task) => named(`own${task}`, 4), 176],
	"24 tasks, two of the four files shared": [24, (task) => [...named("shared", 2), ...named(`own${task}`, 2)]],
	"24 tasks that all need the same twenty files": [24, () => named("shared", 20)],
	"3 tasks": [3, (task) => named(`own${task}`, 4)],
};

const linesOf = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
const sourceOf = (name, lines = 113) =>
	`// ${name}\n${linesOf(lines, (index) => `export const handler${index} = (request) => respond(request, settings.item);`)}`;
const TEST_OUTPUT = linesOf(70, (index) => `ok ${index} - the handler answers a request as its settings say`);

/** Each message of a request is cached if it and all before it were in the last one. */
function costOf(requests) {
	const sizes = new Map();
	const tokensOf = (text) => sizes.get(text) ?? sizes.set(text, countTokens(text)).get(text);
	let [cost, peak, previous] = [0, 0, []];
	for (const { tools, messages } of requests) {
		const texts = [
			JSON.stringify(tools),
			...messages.map((message) => textOf(message) + JSON.stringify(message.tool_calls ?? "")),
		];
		const changed = texts.findIndex((text, index) => text !== previous[index]);
		for (const [index, text] of texts.entries())
			cost += tokensOf(text) * (index < changed ? PRICE.cached : PRICE.fresh);
		peak = Math.max(
			peak,
			texts.reduce((sum, text) => sum + tokensOf(text), 0),
		);
		previous = texts;
	}
	const { messages } = requests.at(-1);
	const written = previous.slice(1).filter((_text, index) => messages[index].role === "assistant");
	return { cost, peak, writtenShare: written.reduce((sum, text) => sum + tokensOf(text), 0) / peak };
}

function runJob([count, filesOf, linesWritten], config) {
	return inSandbox({ config }, async (sandbox) => {
		sandbox.write(
			"project/TODO.md",
			planOf(count)
				.map((subject) => `- [ ] ${subject}\n`)
				.join(""),
		);
		sandbox.write("project/output.txt", TEST_OUTPUT);
		for (let task = 1; task <= count; task++)
			for (const name of filesOf(task)) sandbox.write(`project/${name}`, sourceOf(name));
		let [task, hasTested] = [1, false];
		function reply({ messages }) {
			if (task > count) return "All done.";
			sandbox.model.script(reply);
			const missing = filesOf(task).filter(
				(name) => !messages.some((message) => textOf(message).startsWith(`// ${name}\n`)),
			);
			if (missing.length > 0) return missing.map((path) => call("read", { path }));
			hasTested = !hasTested;
			const edits = linesWritten
				? [call("write", { path: `new${task}.js`, content: sourceOf("new", linesWritten) })]
				: [];
			if (hasTested) return [...edits, call("bash", { command: `cat output.txt # task ${task}` })];
			return todo({ action: "update", id: task++, status: "completed", ...(task <= count && { next: task }) });
		}
		sandbox.model.script(reply);
		const host = await openSession(sandbox);
		await host.type("/todos run TODO.md");
		await host.session.waitForIdle();
		if (!host.notices.at(-1).message.includes(`${count} of ${count} done`)) throw new Error("The job was not finished");
		return costOf(sandbox.model.requests);
	});
}

/** The input cost of a run, as a share of the same run's with no trimming. */
export async function trimmedCost(job) {
	const [trimmed, whole] = [await runJob(job, {}), await runJob(job, { trimAfter: 0 })];
	return { costShare: trimmed.cost / whole.cost, peaks: [trimmed.peak, whole.peak], writtenShare: whole.writtenShare };
}
