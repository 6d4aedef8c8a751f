import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, CASES, CODEX_PADDING, LIST } from "../support/calls.ts";
import { openList } from "../support/list.ts";

for (const each of CASES) {
	test(each.name ?? JSON.stringify(each.call), async () => {
		const host = openList(LIST);
		const result = await host.todo(each.call);
		const { isChange } = assertOutcome(each, result);
		assert.deepEqual([host.tasks(), host.entries().length], [result.details.tasks, isChange ? 2 : 1]);
	});
}

test("a padded clear empties the list", async () => {
	assert.equal((await openList(LIST).todo({ ...CODEX_PADDING, action: "clear" })).text, "Cleared 3 tasks");
});
