import type { Task, TaskAction } from "../upstream/schema.ts";

export const TOOL_NAME = "todo";
export const ACTIONS = ["create", "update", "list", "get", "delete", "clear"] as const;
export const STATUSES = ["pending", "in_progress", "completed", "deleted"] as const;

/** What a call, or one item of a batch, says about a task. */
export type Fields = Partial<Task> & { addBlockedBy?: number[]; removeBlockedBy?: number[] };

/** A call after repair. */
export type Call = Fields & {
	action: TaskAction;
	includeDeleted?: boolean;
	next?: number;
	tasks?: Fields[];
	/** A batch that came as another tool's whole list, and so may repeat tasks that exist. */
	todos?: Fields[];
	/** Why repair turned the call down. Only `execute` can answer with the list, so the reason travels there. */
	refused?: string;
};

export const batchOf = (call: Call): Fields[] | undefined => call.tasks ?? call.todos;

/** A call that is turned down. The message is for the model. */
export class Refusal extends Error {}

export function refuse(message: string): never {
	throw new Refusal(message);
}

export const resultText = ({ content }: { content: { type: string; text?: string }[] }): string =>
	content.map((part) => part.text ?? "").join("");

/** Shortens text for a message, between characters. */
export function clip(text: string, length: number): string {
	const characters = [...text.slice(0, 2 * length + 2)];
	return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
