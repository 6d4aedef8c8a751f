/** A list from tasks or bare subjects, numbered from 1 unless they bring ids. */
export function listOf(items) {
	const tasks = items.map((item, index) => ({
		id: index + 1,
		status: "pending",
		...(typeof item === "string" ? { subject: item } : structuredClone(item)),
	}));
	return { tasks, nextId: (tasks.at(-1)?.id ?? 0) + 1 };
}

export const subjects = (count, prefix = "Task") =>
	Array.from({ length: count }, (_, index) => `${prefix} ${index + 1}`);

/** A task's status as a person sees it. Hosts find a waiting task as `pending`, with a mark in its metadata. */
export const stateOf = ({ status, metadata }) =>
	status === "pending" && metadata?.["rpiv-todo-lean"]?.waiting !== undefined ? "waiting" : status;
