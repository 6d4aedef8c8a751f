/**
 * Builds a function that maps a word, or any of its synonyms, to our name for it. Letter case and separators are
 * ignored.
 */
function vocabulary<Name extends string>(synonyms: Record<Name, string>): (word: unknown) => Name | undefined {
	const simplify = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, "");
	const names = new Map<string, Name>();
	for (const name of Object.keys(synonyms) as Name[]) {
		for (const word of `${name} ${synonyms[name]}`.trim().split(" ")) names.set(simplify(word), name);
	}
	return (word) => (typeof word === "string" ? names.get(simplify(word)) : undefined);
}

export const fieldNamed = vocabulary({
	action: "op operation command",
	id: "taskId todoId",
	subject: "content title name text task todo step",
	description: "desc details detail",
	activeForm: "",
	status: "state",
	reason: "",
	phase: "",
	before: "",
	end: "",
	owner: "assignee",
	blockedBy: "dependsOn dependencies deps blockers",
	addBlockedBy: "",
	removeBlockedBy: "",
	metadata: "meta",
	includeDeleted: "",
	next: "nextTask nextTaskId",
	tasks: "items steps",
	todos: "todoList plan checklist",
});
export type FieldName = NonNullable<ReturnType<typeof fieldNamed>>;

/** What other tools send with a whole list, and has no counterpart here. */
export const foreignFieldNamed = vocabulary({ priority: "", merge: "", explanation: "" });

export const envelopeNamed = vocabulary({ arguments: "args input parameters params" });

export const statusNamed = vocabulary({
	pending: "todo open notStarted",
	in_progress: "active doing started ongoing running working wip",
	completed: "complete done finished",
	waiting: "wait blocked onHold hold paused deferred needsInput needsApproval awaiting",
	deleted: "cancelled canceled cancel skipped skip dropped abandoned obsolete wontDo",
});

// `delete` and `clear` have no synonyms on purpose: destructive actions must be asked for by name.
export const actionNamed = vocabulary({
	create: "add new append",
	update: "edit modify change patch",
	list: "ls",
	get: "",
	delete: "",
	clear: "",
	/** `get` with an id, `list` without. */
	read: "show view",
	/** Only with a whole list. */
	write: "",
	start: "begin",
	complete: "done finish",
});
