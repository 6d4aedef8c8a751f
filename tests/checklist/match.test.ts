import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";
import { subjects } from "../support/tasks.ts";

const { matchItems } = await source("checklist/link/match.ts");
const { contentOf, parseChecklist } = await source("checklist/parse.ts");

/** "A\n  B" as a checklist. */
const boxed = (lines) => lines.replace(/^( *)(?!-|#| )/gm, "$1- [ ] ");

/** For each box after the edit, the id that it had before, counted from 1, or "new". */
function idsAfter(before, after) {
	const boxes = parseChecklist(boxed(before)).items.map((item, index) => ({ id: index + 1, ...contentOf(item) }));
	const { items } = parseChecklist(boxed(after));
	const pairs = matchItems(items, boxes);
	return items.map((item) => pairs.get(item)?.id ?? "new");
}

const EDITS = {
	"an insertion above a rewording, and a removal below": [
		"Sand the door\nPaint the door\nSweep up",
		"Sand the door\nMask the hinges\nPaint the door blue",
		[1, "new", 2],
	],
	"an unrelated box in another's place": [
		"Sand\nFix the race in the scheduler\nSweep",
		"Sand\nSay hello\nSweep",
		[1, "new", 3],
	],
	"the only box, replaced": ["Migrate the database", "Update the logo", ["new"]],
	"the same verb with another object": ["Implement login\nShip", "Implement search\nShip", ["new", 2]],
	"the same object with another verb": ["Sand the door\nShip", "Paint the door\nShip", ["new", 2]],
	"a hard task cut down to one word": ["Fix the race in the scheduler\nShip", "Fix\nShip", ["new", 2]],
	"a typo mended": ["Wrtie parser\nShip", "Write parser\nShip", [1, 2]],
	"a subject extended, and one shortened": [
		"Paint\nWrite parser: every edge case, with clear errors",
		"Paint all four walls twice\nWrite parser",
		[1, 2],
	],
	"Chinese, reworded and replaced": ["编写用户文档\n修复登录", "编写新用户文档\n发布版本", [1, "new"]],
	"parents that change places": [
		"Parser\n  Write tests\nPrinter\n  Write tests",
		"Printer\n  Write tests\nParser\n  Write tests",
		[3, 4, 1, 2],
	],
	"parents that change places and are both reworded": [
		"Parser\n  Write tests\nPrinter\n  Write tests",
		"Printer for tables\n  Write tests\nParser for tables\n  Write tests",
		[3, 4, 1, 2],
	],
	"grandparents that change places": [
		"Server\n  Tests\n    Run\nClient\n  Tests\n    Run",
		"Client\n  Tests\n    Run\nServer\n  Tests\n    Run",
		[4, 5, 6, 1, 2, 3],
	],
	"a parent replaced with its child": [
		"Parser\n  Write tests\nShip",
		"Website\n  Write tests\nShip",
		["new", "new", 3],
	],
	"a child moved to another parent": ["Parser\n  Fuzz it\nPrinter", "Parser\nPrinter\n  Fuzz it", [1, 3, 2]],
	"a box put under a new parent": ["Fuzz it\nShip", "Hardening\n  Fuzz it\nShip", ["new", 1, 2]],
	"a renamed heading": ["## One\nTest\n## Two\nTest", "## One\nTest\n## Second\nTest", [1, 2]],
	"the first of two namesakes removed": ["- [x] Test\nBuild\nTest", "Build\nTest", [2, 3]],
};

for (const [name, [before, after, ids]] of Object.entries(EDITS)) {
	test(`boxes keep the right ids after ${name}`, () => assert.deepEqual(idsAfter(before, after), ids));
}

test("a word that is replaced in a thousand boxes leaves each its id", () => {
	const ids = idsAfter(
		subjects(1000, "Port the old module").join("\n"),
		subjects(1000, "Port the legacy module").join("\n"),
	);
	assert.deepEqual(
		ids,
		subjects(1000).map((_subject, index) => index + 1),
	);
});
