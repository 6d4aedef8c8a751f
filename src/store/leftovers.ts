import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isOpen, type List } from "../list/tasks.ts";
import { clip } from "../text.ts";
import { resultText, type Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** A session's open tasks, and a name by which the person can find that session. */
export interface Leftovers {
	name: string;
	tasks: Task[];
}

export function leftoversOf(session: ExtensionContext["sessionManager"], list: List): Leftovers | undefined {
	const tasks = list.tasks.filter(isOpen);
	if (tasks.length === 0) return undefined;
	const [prompt = ""] = session
		.getBranch()
		.flatMap((entry) => (entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : []));
	const title = session.getSessionName() ?? (typeof prompt === "string" ? prompt : resultText({ content: prompt }));
	const id = session.getSessionId();
	return { name: title ? `"${clip(sanitizeTerminalText(title), 40)}" (${id})` : id, tasks };
}
