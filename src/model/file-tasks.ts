import { batchOf, type Call, type TaskFields } from "../list/call.ts";
import { findTask, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import type { Change } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { refuseCall } from "./repair/values.ts";
import { isFirstCallInPlan } from "./second-task.ts";

const EDIT_THE_FILE = "If the user asked for that, edit the file";
const DROP_WANTED = "the model would drop it";

/**
 * Only the person may drop or reword a task of their linked file. Returns the call with such changes replaced, and
 * remarks that explain this to the caller.
 */
export function protectFileTasks(call: Call, list: List): { call: Call; remarks: string[] } {
	if (!list.link || (call.action !== "update" && call.action !== "delete")) return { call, remarks: [] };
	const [ofFile, file] = [fileIds(list), sanitizeTerminalText(list.link.path)];
	const remarks = new Set<string>();

	function spare<T extends TaskFields>(fields: T): T {
		const task = fields.id && ofFile.has(fields.id) ? findTask(list, fields.id) : undefined;
		if (!task) return fields;
		const spared = { ...fields };
		if (fields.subject !== undefined && fields.subject !== task.subject) {
			remarks.add(`Only the user can reword a task of ${file}; the subject stays. ${EDIT_THE_FILE}`);
			spared.subject = task.subject;
		}
		if (fields.status !== "deleted") return spared;
		if (!isOpen(task))
			refuseCall(`#${task.id} is ${task.status}, and only the user can change that in ${file}. ${EDIT_THE_FILE}`);
		remarks.add(`Only the user can drop a task of ${file}, so it waits for them. ${EDIT_THE_FILE}`);
		return { ...spared, status: "waiting", reason: fields.reason ?? DROP_WANTED };
	}

	const batch = batchOf(call);
	if (call.action === "delete" && !ofFile.has(call.id ?? 0)) return { call, remarks: [] };
	const asUpdate: Call = call.action === "delete" ? { ...call, action: "update", status: "deleted" } : call;
	const spared = batch ? { ...call, tasks: batch.map(spare) } : spare(asUpdate);
	return { call: spared, remarks: [...remarks] };
}

const createsBesideFile = ({ by, op, before }: Change): boolean => by === "model" && op === "create" && !!before.link;

/** The advice for the call that is the first in this plan to create tasks while a file is linked. */
export function sessionOnlyAdvice(journal: Journal, callId: string | undefined): string[] {
	if (!isFirstCallInPlan(journal, callId, createsBesideFile)) return [];
	const file = sanitizeTerminalText(journal.list.link?.path ?? "");
	return [`Tasks that you create are for this session only. To keep one, edit ${file} instead`];
}
