import { readFileSync, writeFileSync } from "node:fs";
import { notesIn } from "./model.ts";
import { createSandbox } from "./sandbox.ts";
import { onDisk } from "./sdk.ts";
import { stateOf } from "./tasks.ts";

/** A session that has just linked a `TODO.md` with this text. `said` types a subcommand and gives the answer. */
export async function linked(t, text, options) {
	const sandbox = await createSandbox(t);
	const path = sandbox.write("project/TODO.md", text);
	const host = await onDisk(sandbox, options);
	const said = async (input) => (await host.type(`/todos ${input}`))?.message;
	const read = () => readFileSync(path, "utf8");
	return {
		...{ sandbox, host, path, said, read },
		confirmation: await said("sync"),
		edit: (from, to) => writeFileSync(path, read().replace(from, to)),
		states: () => host.tasks().map((task) => `#${task.id} ${task.subject}: ${stateOf(task)}`),
		note: () => notesIn(sandbox.model.requests.at(-1)).at(-1),
	};
}
