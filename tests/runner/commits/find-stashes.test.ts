import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const { stashesByTask } = await source("runner/commits/find-stashes.ts");

const NAME = "todo-2-g4f2a9c1e";
const LONG = "word ".repeat(30).trim();
const OWNERS = {
	"its subject, under another id": [["Parse cells", "Print"], {}, [1]],
	"its id, among tasks with its subject": [["Parse cells", "Parse cells"], {}, [2]],
	"every task with its subject, if none has its id": [["Parse cells", "Print", "Parse cells"], {}, [1, 3]],
	"its id, if that task was only reworded": [["Print", "Parse quoted cells"], {}, [2]],
	"nobody, if another task has its id": [["Print", "Deploy"], {}, []],
	"nobody, if it is another plan's": [["Print", "Parse cells"], { linkedFile: "other.md" }, []],
	"a subject that format 4 cut short": [[LONG], { subject: `${LONG.slice(0, 79)}…`, linkedFile: undefined }, [1]],
	"the task that names it, ahead of all else": [[{ subject: "X", description: `in ${NAME}.` }, "Parse cells"], {}, [1]],
};
for (const [name, [subjects, fields, ids]] of Object.entries(OWNERS)) {
	test(`a stash goes to ${name}`, () => {
		const tasks = subjects.map((task, index) => ({
			id: index + 1,
			status: "pending",
			...(typeof task === "string" ? { subject: task } : task),
		}));
		const stash = { name: NAME, label: NAME, id: 2, subject: "Parse cells", linkedFile: "tasks.md", ...fields };
		assert.deepEqual([...stashesByTask([stash], tasks, new Map(), "tasks.md").keys()], ids);
	});
}
