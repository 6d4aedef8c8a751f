import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const { createLoopDetector } = await source("runner/run/stuck.ts");

/** The first finding other than a warning, and the turn that has it. `turnAt` gives a turn's task and its commands. */
function firstFinding(turnAt) {
	const loops = createLoopDetector();
	for (let turn = 1; turn <= 2000; turn++) {
		const [taskId, ...commands] = turnAt(turn);
		const finding = loops.afterTurn(
			taskId,
			commands.map((command) => ({ name: "bash", arguments: { command } })),
		);
		if (finding && finding !== "warn") return [finding, turn];
	}
}

const MODELS = {
	"repeats one call": [() => [1, "ls"], ["repeating", 11]],
	"goes round three calls": [(turn) => [1, `cat ${turn % 3}`], ["repeating", 13]],
	"stops between its repeats": [(turn) => (turn % 2 ? [1, "ls"] : [1]), ["repeating", 21]],
	"sends a new call along with the old one": [(turn) => [1, "ls", `cat ${turn}`], ["tooLong", 300]],
	"makes the same call for ever new tasks of its own": [(turn) => [turn, "ls"], ["noProgress", 1000]],
};

for (const [name, [turnAt, expected]] of Object.entries(MODELS)) {
	test(`a model that ${name} is found`, () => assert.deepEqual(firstFinding(turnAt), expected));
}
