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
