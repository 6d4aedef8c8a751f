import { type StringKey, translate } from "../i18n.ts";
import { clip } from "../tool/call.ts";
import type { Task, TaskState } from "../upstream/schema.ts";
import { fold } from "./subcommands.ts";

/** A command that is turned down. The message is for a person, in their language. */
export class CommandError extends Error {}

export function reject(key: StringKey, values?: Record<string, string | number>): never {
	throw new CommandError(translate(key, values));
}

/** Splits `3`, `#3`, `1 2`, `1, 2` and `2-4`, typed in any character width, into ids and ranges. */
export const idWords = (input: string): string[] =>
	fold(input)
		.split(/[-–—−~]/)
		.map((part) => part.trim())
		.join("-")
		.split(/[\s,、;]+/)
		.filter(Boolean);

/** The tasks that `input` names, each once. The first bad id rejects the whole command. */
export function namedTasks(input: string, list: TaskState): Task[] {
	const listed = new Map(list.tasks.filter((task) => task.status !== "deleted").map((task) => [task.id, task]));
	const named = new Set<Task>();
	for (const word of idWords(input)) {
		const [, first, last = first] = /^#?(\d{1,15})(?:-#?(\d{1,15}))?$/.exec(word) ?? [];
		if (!first || Number(first) > Number(last)) reject("error.badId", { word: clip(word, 40) });
		for (let id = Number(first); id <= Number(last); id++) {
			named.add(listed.get(id) ?? reject("error.noTask", { id }));
		}
	}
	return [...named];
}
