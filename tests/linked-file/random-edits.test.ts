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
const prose = fc.constantFrom("", "## Build", "## Ship", "Some prose.", "  detail", "<!-- note -->");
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
			),
			place,
		}),
	},
	{ weight: 2, arbitrary: fc.constant({ command: "undo" }) },
	{
		weight: 2,
		arbitrary: fc.record({
			call: fc.constantFrom({ status: "completed" }, { status: "deleted" }, { status: "waiting" }, "create", "clear"),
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

/** One box's line has changed or come, perhaps with a blank line, and every other byte has stayed. */
function assertOnlyTouched(before, after, lineBreak) {
	const [was, is] = [before.split(lineBreak), after.split(lineBreak)];
	while (was.length > 0 && was[0] === is[0]) for (const lines of [was, is]) lines.shift();
	while (was.length > 0 && was.at(-1) === is.at(-1)) for (const lines of [was, is]) lines.pop();
	const written = is.filter(Boolean);
	assert.ok(was.length <= 1 && written.length <= 1 && is.length <= 2, JSON.stringify([was, is]));
	for (const line of [...was, ...written]) assert.match(line, BOX);
}

test("whatever the list, the hand and restarts do, both sides agree and no other byte changes", async (t) => {
	const sandbox = await createSandbox(t);
	let writes = 0;
	const property = fc.asyncProperty(
		file,
		fc.array(step, { minLength: 8, maxLength: 16 }),
		async ({ text, lineBreak }, steps) => {
			const path = sandbox.write("project/TODO.md", text);
			const read = () => readFileSync(path, "utf8");
			const edited = {
				lines: () => read().split(lineBreak),
				write: (lines) => writeFileSync(path, lines.join(lineBreak)),
			};
			let host = await onDisk(sandbox);
			await host.run("hello");
			await host.type("/todos sync");
			assert.equal(read(), text);
			let undoable = 0;
			for (const { command, call, byHand, replaces, swapsParents, restarts, place } of steps) {
				const seen = host.entries().length;
				if (replaces !== undefined) await replaceBox(host, edited, replaces);
				if (swapsParents) await swapParents(host, edited);
				const tasks = tasksOf(host).sort((left, right) => left.id - right.id);
				const id = tasks[place % tasks.length]?.id;
				if (byHand) {
					const lines = edited.lines();
					for (const edit of byHand) editByHand(lines, edit);
					edited.write(lines);
				}
				const before = read();
				if (command === "undo" && undoable === 0) continue;
				if (restarts) host = await reopen(sandbox, host);
				if (call)
					await host.todo(
						{ create: { action: "create", subject: "Model's" }, clear: { action: "clear" } }[call] ?? { id, ...call },
					);
				else await host.type(`/todos ${command?.replace("#", id) ?? "toggle"}`);

				const made = host.entries().slice(seen);
				undoable +=
					command === "undo" ? -1 : made.filter(({ by, changed }) => by !== "file" || changed.length > 0).length;
				assert.deepEqual(
					tasksOf(host)
						.map((task) => `${task.subject}: ${stateOf(task)}`)
						.sort(),
					boxesIn(read()).sort(),
				);
				if (byHand || restarts) assert.equal(read(), before);
				else if (command !== "undo") assertOnlyTouched(before, read(), lineBreak);
				if (read() !== before) writes++;
				assert.deepEqual([host.errors, host.notices.filter(({ level }) => level === "warning")], [[], []]);
			}
		},
	);
	await fc.assert(property, runs(10, 15));
	assert.ok(writes > 10, `${writes} writes`);
});
