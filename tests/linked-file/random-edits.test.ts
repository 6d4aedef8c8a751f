import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { runs } from "../support/random.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

// Our own reading of the generated files, so that the product's parser is not its own judge.
const BOX = /^\ufeff?\s*(?:[-*]|\d+\.) \[(.)\] (?:~~)?(.*?)(?:~~)?(?: [*_]\((waiting|dropped).*\)[*_])?\s*$/;
const linesOf = (text) => text.replace("\ufeff", "").split(/\r?\n/);
/** A label goes first on an item that wraps. */
const withLabelLast = (line) => line.replace(/\] ([*_]\(.*\)[*_]) (.*?)\s*$/, "] $2 $1");
const boxesIn = (text) =>
	linesOf(text).flatMap((line) => {
		const [, mark, subject, label] = BOX.exec(withLabelLast(line)) ?? [];
		if (!mark) return [];
		return mark === "x"
			? `${subject}: ${label === "dropped" ? label : "done"}`
			: `${subject}: ${label === "waiting" ? label : "open"}`;
	});

function stateOf({ status, metadata }) {
	if (status === "pending" && metadata?.["rpiv-todo-lean"]?.waiting !== undefined) return "waiting";
	return { completed: "done", deleted: "dropped" }[status] ?? "open";
}

/** The list and its archive, as a host finds them. */
function tasksOf(host) {
	const archive = new Map();
	for (const { unarchived = [], archived = [] } of host.entries()) {
		for (const id of unarchived) archive.delete(id);
		for (const task of archived) archive.set(task.id, task);
	}
	return [...archive.values(), ...host.tasks()].filter(({ subject }) => subject !== "Model's");
}

const subject = fc.constantFrom("Test", "Test", "Ship it", "写文档", "a/__b__.py", "Fix `x`", "Paint", "Review");
const box = fc
	.tuple(
		fc.constantFrom("", "", "  ", "\t"),
		fc.constantFrom("-", "*", "1."),
		fc.constantFrom(" ", " ", "x", "~"),
		subject,
		fc.constantFrom("", "  "),
	)
	.map(([indent, bullet, mark, text, tail]) => `${indent}${bullet} [${mark}] ${text}${tail}`);
const prose = fc.constantFrom(
	"",
	"## Build",
	"## Ship",
	"Some prose.",
	"  detail",
	"<!-- note -->",
	"---",
	"> Quote",
	"  check: `true`",
);
const file = fc
	.record({
		lines: fc.array(fc.oneof({ weight: 2, arbitrary: box }, prose), { minLength: 3, maxLength: 12 }),
		more: fc.constantFrom(0, 0, 0, 80),
		lineBreak: fc.constantFrom("\n", "\r\n"),
		start: fc.constantFrom("", "\ufeff"),
		ends: fc.boolean(),
	})
	.map(({ lines, more, lineBreak, start, ends }) => {
		const all = ["# Plan", ...lines, ...subjects(more + 2, "- [ ] Step")];
		return { lineBreak, text: start + all.join(lineBreak) + (ends ? lineBreak : "") };
	});

const place = fc.nat(14);
const step = fc.oneof(
	{
		weight: 4,
		arbitrary: fc.record({
			command: fc.constantFrom(
				"done #",
				"done #",
				"reopen #",
				"start #",
				"wait # why",
				"rm #",
				"edit # Reworded",
				"add Added",
				"move # top",
				"clear done",
				"note # Noted",
				"answer # Answered",
				"check # :",
			),
			place,
		}),
	},
	{ weight: 2, arbitrary: fc.constant({ command: "undo" }) },
	{
		weight: 2,
		arbitrary: fc.record({
			call: fc.constantFrom(
				{ status: "completed" },
				{ status: "deleted" },
				{ status: "waiting" },
				{ description: "Own" },
				"create",
				"clear",
			),
			place,
		}),
	},
	{
		weight: 4,
		arbitrary: fc.record({
			byHand: fc.array(
				fc.tuple(fc.constantFrom("tick", "reword", "add", "remove", "move", "format"), place, place, box),
				{
					minLength: 1,
					maxLength: 3,
				},
			),
		}),
	},
	fc.record({ replaces: place }),
	fc.constant({ swapsParents: true }),
	fc.constant({ restarts: true }),
	fc.constant({ togglesUsable: true }),
);

function editByHand(lines, [kind, from, to, newBox]) {
	const places = [...lines.keys()].filter((index) => BOX.test(lines[index]));
	const [at, target] = [places[from % places.length], places[to % places.length]];
	if (kind === "tick") lines[at] = lines[at].replace(/\[(.)\]/, (_box, mark) => (mark === "x" ? "[ ]" : "[x]"));
	if (kind === "reword") lines[at] = lines[at].replace(/\] ([*_]\(.*\)[*_] |~~)?/, "$&More ");
	if (kind === "add") lines.splice(at, 0, newBox);
	if (kind === "remove" && places.length > 1) lines.splice(at, 1);
	if (kind === "move") lines.splice(target, 0, ...lines.splice(at, 1));
	// What Prettier does to labels and bullets.
	if (kind === "format")
		for (const index of places) lines[index] = lines[index].replace(/\*(\(.*\))\*/, "_$1_").replace("* [", "- [");
}

/** Puts a box that resembles no other in the place of one. It must be a new task, or the one that it once was. */
async function replaceBox(host, file, place) {
	const lines = file.lines();
	const places = [...lines.keys()].filter((index) => BOX.test(lines[index]));
	const at = places[place % places.length];
	const subject = ["Zebra", "Quux"].find((word) => !lines.join().includes(word));
	if (!subject) return;
	const { nextId } = host.entries().at(-1);
	const earlierIds = host
		.entries()
		.flatMap(({ tasks }) => tasks.filter((task) => task.subject === subject).map(({ id }) => id));
	file.write(lines.with(at, lines[at].replace(/\[.*/, `[ ] ${subject}`)));
	await host.type("/todos toggle");
	const { id } = tasksOf(host).find((task) => task.subject === subject);
	assert.ok(id === nextId || earlierIds.includes(id), `#${id} was another task`);
}

/** Adds two parents with a namesake under each, and then swaps them. Each must keep its child. */
async function swapParents(host, file) {
	const lines = file.lines();
	if (lines.join().includes("Garden")) return;
	const [first, second] = ["Garden", "Kitchen"].map((room) => [`- [ ] ${room}`, "  - [ ] Tidy up"]);
	const children = [];
	for (const families of [
		[first, second],
		[second, first],
	]) {
		file.write(lines.toSpliced(1, 0, ...families.flat(), "## Rest"));
		await host.type("/todos toggle");
		children.push(tasksOf(host).find(({ subject }) => subject === "Garden").blockedBy);
	}
	assert.deepEqual([children[0].length, children[1]], [1, children[0]]);
}

/** All but one box's line and the check lines, which a command may replace, have stayed in their order. */
function assertNothingLost(before, after, lineBreak) {
	const remaining = after.split(lineBreak);
	const lost = before
		.split(lineBreak)
		.filter((line) => !remaining.includes(line) || !remaining.splice(remaining.indexOf(line), 1));
	const prose = (text) =>
		text.split(lineBreak).filter((line) => line && !BOX.test(line) && !/check:|Noted|Answer|Question/.test(line));
	assert.deepEqual(prose(after), prose(before));
	assert.ok(lost.filter((line) => BOX.test(line)).length <= 1, JSON.stringify(lost));
	for (const line of lost) assert.ok(BOX.test(line) || line.includes("check:"), line);
}

/** What each command that writes text leaves in the file. */
const WRITTEN = { note: "Noted", answer: "Answered", add: "Added", edit: "Reworded", check: "`:`" };
const CONFLICT = "<<<<<<< ours\n";
/** As the model is told, as the person is told, and for undo. */
const REFUSED_BY_FILE = /cannot take this change|cannot be updated|Nothing was undone/;

test("whatever is confirmed is in the file, no other text is lost, and undo restores the bytes of the last hand edit", async (t) => {
	const sandbox = await createSandbox(t);
	const seen = { writes: 0, refusals: 0, undoneWrites: 0 };
	async function play({ text, lineBreak }, steps) {
		const path = sandbox.write("project/TODO.md", text);
		const read = () => readFileSync(path, "utf8");
		const edited = {
			lines: () => read().split(lineBreak),
			write: (lines) => writeFileSync(path, lines.join(lineBreak)),
		};
		let host = await onDisk(sandbox);
		await host.run("hello");
		await host.type("/todos sync");
		let [handsText, changesSinceHand, usableText] = [text, 0, undefined];
		const ownChanges = () => host.entries().filter(({ by }) => by !== "file").length;

		function makeUnusable() {
			usableText = read();
			writeFileSync(path, CONFLICT + usableText);
		}
		function makeUsable() {
			if (usableText !== undefined) writeFileSync(path, usableText);
			usableText = undefined;
		}
		async function editFile({ byHand, replaces, swapsParents }) {
			makeUsable();
			if (replaces !== undefined) await replaceBox(host, edited, replaces);
			if (swapsParents) await swapParents(host, edited);
			const lines = edited.lines();
			for (const edit of byHand ?? []) editByHand(lines, edit);
			edited.write(lines);
			[handsText, changesSinceHand] = [read(), 0];
			await host.type("/todos toggle");
			assert.equal(read(), handsText);
		}
		async function change({ command, call, place }) {
			const tasks = tasksOf(host).sort((left, right) => left.id - right.id);
			const id = tasks[place % tasks.length]?.id;
			const [before, count] = [read(), ownChanges()];
			const args = { create: { action: "create", subject: "Model's" }, clear: { action: "clear" } }[call];
			const answer = call
				? (await host.todo(args ?? { id, ...call })).text
				: (await host.type(`/todos ${command.replace("#", id)}`)).message;
			const isSaved = ownChanges() > count;
			if (isSaved) changesSinceHand += command === "undo" ? -1 : 1;
			if (!isSaved || usableText !== undefined) assert.equal(read(), before);
			if (command !== "undo") assertNothingLost(before, read(), lineBreak);
			const words = isSaved && WRITTEN[command?.split(" ")[0]];
			if (words) assert.ok((usableText ?? read()).includes(words), answer);
			if (read() !== before) seen[command === "undo" ? "undoneWrites" : "writes"]++;
			if (!REFUSED_BY_FILE.test(answer)) return;
			seen.refusals++;
			assert.notEqual(usableText, undefined, answer);
		}

		for (const each of steps) {
			if (each.restarts) host = await reopen(sandbox, host);
			else if (each.togglesUsable && usableText !== undefined) makeUsable();
			else if (each.togglesUsable) makeUnusable();
			else if (!each.command && !each.call) await editFile(each);
			else if (each.command !== "undo" || changesSinceHand > 0) await change(each);
			const states = tasksOf(host).map((task) => `${task.subject}: ${stateOf(task)}`);
			assert.deepEqual([states.sort(), host.errors], [boxesIn(usableText ?? read()).sort(), []]);
		}
		makeUsable();
		for (let left = changesSinceHand; left > 0; left--) await change({ command: "undo" });
		assert.equal(read(), handsText);
	}
	await fc.assert(fc.asyncProperty(file, fc.array(step, { minLength: 10, maxLength: 20 }), play), runs(10, 15));
	assert.ok(Object.values(seen).every(Boolean), JSON.stringify(seen));
});
