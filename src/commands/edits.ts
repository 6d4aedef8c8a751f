import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type StringKey, translate } from "../i18n.ts";
import { listBeforeLastChange } from "../session/history.ts";
import { applyCall } from "../tool/apply.ts";
import { type Call, clip } from "../tool/call.ts";
import { dropTasks, formatIds, isOpen } from "../tool/tasks.ts";
import type { Task, TaskState, TaskStatus } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { namedTasks, reject } from "./ids.ts";
import { fold, SUBCOMMANDS, type SubcommandName, splitWord } from "./subcommands.ts";

export interface Edit {
	list: TaskState;
	/** The nearest tool call, for hosts that read the state entry. */
	call: Call;
	message: string;
}

type Editor = (input: string, list: TaskState, branch: SessionEntry[]) => Promise<Edit>;

export const misuse = (name: SubcommandName): never =>
	reject("error.usage", { usage: `/todos ${name} ${SUBCOMMANDS[name].takes}`.trim() });

const idsOf = (tasks: Task[]): string => formatIds(tasks.map((task) => task.id));

function requireTasks(name: SubcommandName, input: string, list: TaskState): Task[] {
	const tasks = namedTasks(input, list);
	return tasks.length > 0 ? tasks : misuse(name);
}

async function setSubject(name: "add" | "edit", list: TaskState, call: Call): Promise<Edit> {
	const subject = clip(sanitizeTerminalText(call.subject ?? "").trim(), 80) || misuse(name);
	const applied = await applyCall(list, call);
	return { list: applied.list, call, message: translate(`did.${name}`, { id: applied.ids[0], subject }) };
}

const setStatus =
	(name: "start" | "done" | "rm", status: TaskStatus): Editor =>
	async (input, list) => {
		const tasks = requireTasks(name, input, list);
		const completed = name === "start" && tasks.find((task) => task.status === "completed");
		if (completed) reject("error.completed", { id: completed.id });
		const call: Call = { action: "update", tasks: tasks.map(({ id }) => ({ id, status })) };
		const message = translate(`did.${name}`, { ids: idsOf(tasks) });
		return { list: (await applyCall(list, call)).list, call, message };
	};

// Reopening, dropping and undoing have no counterpart in upstream's reducer, which is why only a person can.
export const EDITORS = {
	add: (input, list) => setSubject("add", list, { action: "create", subject: input }),
	start: setStatus("start", "in_progress"),
	done: setStatus("done", "completed"),
	rm: setStatus("rm", "deleted"),
	async edit(input, list) {
		const [word, subject] = splitWord(input);
		const tasks = requireTasks("edit", word, list);
		if (tasks.length > 1) misuse("edit");
		return setSubject("edit", list, { action: "update", id: tasks[0].id, subject });
	},
	async reopen(input, list) {
		const named = requireTasks("reopen", input, list);
		const open = named.find(isOpen);
		if (open) reject("error.notCompleted", { id: open.id });
		const reopened = new Set(named);
		const tasks = list.tasks.map((task): Task => (reopened.has(task) ? { ...task, status: "pending" } : task));
		const call: Call = { action: "update", tasks: named.map(({ id }) => ({ id, status: "pending" })) };
		return { list: { ...list, tasks }, call, message: translate("did.reopen", { ids: idsOf(named) }) };
	},
	async clear(input, list) {
		if (input && fold(input) !== "done") misuse("clear");
		const call: Call = { action: input ? "delete" : "clear" };
		const cleared = input ? dropTasks(list, (task) => !isOpen(task)) : (await applyCall(list, call)).list;
		const key: StringKey = input ? "did.clearDone" : "did.clear";
		return { list: cleared, call, message: translate(key) };
	},
	async undo(input, _list, branch) {
		if (input) misuse("undo");
		const list = listBeforeLastChange(branch) ?? reject("error.nothingToUndo");
		return { list, call: { action: "update" }, message: translate("did.undo") };
	},
} satisfies Partial<Record<SubcommandName, Editor>>;
