import { bash, call, finish, textOf } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";
import { subjects } from "../../support/tasks.ts";

export const TROUBLE = { breaksTheBuild: 3, loops: 6, hangs: 9 };

/** The model's replies for one task. It goes on with the last of them for as long as it is on that task. */
function repliesFor(id) {
	const edit = call("write", {
		path: `src/step-${id}.js`,
		content: id === TROUBLE.breaksTheBuild ? "SYNTAX ERROR" : "fine",
	});
	if (id === TROUBLE.loops) return [call("read", { path: "note.txt" })];
	return [edit, ...(id === TROUBLE.hangs ? [bash("sleep 600")] : []), finish(id)];
}

/** Twelve tasks under one check. One breaks the build, on one the model loops, and one starts a command that hangs. */
export async function playBadNight(t) {
	const project = await inRepository(t, `${subjects(12, "- [ ] Step").join("\n")}\n`, { config: { checkSeconds: 2 } });
	let replies = [];
	project.sandbox.model.otherwise(({ messages }) => {
		const last = textOf(messages.at(-1));
		const [, id] = /(?:Go on with |Open todo tasks:\n|Next: )#(\d+)/.exec(last) ?? [];
		if (id) replies = repliesFor(Number(id));
		if (last.includes("Still waiting")) return "Two tasks need you.";
		return replies.length > 1 ? replies.shift() : replies[0];
	});
	return { project, ...(await project.pi("/todos run tasks.md --check '! grep -r ERROR src' --commit")) };
}
