import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { isOpen } from "../list/tasks.ts";
import type { Link } from "../list/types.ts";
import { fileIds, withBacklog } from "../list/views.ts";
import { truncate } from "../text.ts";
import { resultText } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Journal } from "./journal.ts";

/** A session's open tasks, and a name by which the person can find that session. */
export interface Leftovers {
	name: string;
	tasks: Task[];
	/** Its linked file, as it was last read. */
	link?: Link;
	/** Those of `tasks` that were in a long file's backlog. They can be read from the file again. */
	backlog: Task[];
}

/** Its title or date, and its id. */
export function sessionName(session: ExtensionContext["sessionManager"]): string {
	const [prompt = ""] = session
		.getBranch()
		.flatMap((entry) => (entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : []));
	const title = session.getSessionName() ?? (typeof prompt === "string" ? prompt : resultText({ content: prompt }));
	// Swedish dates read as 2026-01-31 18:05:00, in local time.
	const date = new Date(session.getHeader()?.timestamp ?? 0).toLocaleString("sv").slice(0, 16);
	const name = title.trim() ? `"${truncate(sanitizeTerminalText(title), 40)}"` : date;
	return `${name} (${session.getSessionId()})`;
}

export function leftoversOf(session: ExtensionContext["sessionManager"], { list, isFileDormant }: Journal): Leftovers {
	// Nobody has left a dormant file's tasks unfinished.
	const dormant = isFileDormant ? fileIds(list) : new Set();
	return {
		name: sessionName(session),
		tasks: withBacklog(list).tasks.filter((task) => isOpen(task) && !dormant.has(task.id)),
		link: list.link,
		backlog: list.unlisted.filter(isOpen),
	};
}
