import { jsonBytes } from "../json.ts";
import type { Task } from "../upstream/schema.ts";
import { type Fields, Refusal } from "./call.ts";

export const LIMITS = {
	tasks: { max: 1000, says: "the list holds at most 1000 tasks; delete some or plan in larger steps" },
	subject: { max: 2000, says: "subject is limited to 2000 characters; put detail in description" },
	description: { max: 16 * 1024, says: "description is limited to 16 KB; shorten it" },
	metadata: { max: 16 * 1024, says: "metadata is limited to 16 KB; shorten it" },
	depth: { max: 16, says: "metadata is limited to 16 levels deep; flatten it" },
	list: { max: 1024 * 1024, says: "the list is limited to 1 MB; shorten or delete tasks" },
};
export type LimitName = keyof typeof LIMITS;

export class LimitRefusal extends Refusal {
	readonly limit: LimitName;
	constructor(limit: LimitName) {
		super(LIMITS[limit].says);
		this.limit = limit;
	}
}

/** What is already past a limit may stay or shrink, so that a saved list can be worked down. */
export function checkLimit(limit: LimitName, size: number, sizeBefore: () => number = () => 0): void {
	if (size > LIMITS[limit].max && size > sizeBefore()) throw new LimitRefusal(limit);
}

/** Stops just past the limit, so no input can exhaust the stack. */
function depthOf(value: unknown, above = 0): number {
	if (typeof value !== "object" || value === null) return above;
	const depth = above + 1;
	if (depth > LIMITS.depth.max) return depth;
	return Object.values(value).reduce((deepest: number, child) => Math.max(deepest, depthOf(child, depth)), depth);
}

export function checkFieldLimits({ subject = "", description = "", metadata }: Fields): void {
	checkLimit("subject", subject.length);
	checkLimit("description", Buffer.byteLength(description));
	checkLimit("depth", depthOf(metadata));
	checkLimit("metadata", jsonBytes(metadata));
}

// Every task counts with the longest status, so a full list can still be worked through.
const listBytes = (tasks: Task[]): number => jsonBytes(tasks.map((task) => ({ ...task, status: "in_progress" })));

export function checkListLimits(before: Task[], after: Task[]): void {
	checkLimit("tasks", after.length, () => before.length);
	checkLimit("list", listBytes(after), () => listBytes(before));
}
