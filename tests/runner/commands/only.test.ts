import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const { chosenScope } = await source("runner/commands/only.ts");
const { pull } = await source("checklist/link/pull.ts");
const { parseChecklist } = await source("checklist/parse.ts");
const { emptyList } = await source("list/tasks.ts");

const FILE = `# Server and client
## Phase 1: Server
- [ ] T001 Listen
### Tests
- [ ] T002 Connect
## Phase 10: Client
### Tests
- [ ] T003 Draw
### Client polish
- [ ] T004 Animate`;
const { list } = await pull(emptyList(), { path: "tasks.md", syncedTasks: [] }, parseChecklist(FILE).items);

const CHOICES = {
	"phase 1": [1, 2],
	Client: [3, 4],
	polish: [4],
	"Client › Tests": [3],
	"Server and client": [1, 2, 3, 4],
	"2-3": [2, 3],
	"T002-T004": [2, 3, 4],
	"t001, T004": [1, 4],
};

for (const [name, ids] of Object.entries(CHOICES)) {
	test(`--only ${name} chooses ${ids}`, () => assert.deepEqual(chosenScope(name, list).only, ids));
}

for (const name of ["Tests", "Phase", "Phase 2", ""]) {
	test(`--only "${name}" is refused`, () => assert.throws(() => chosenScope(name, list), /does not name exactly one/));
}
