import { TodoParamsSchema } from "@juicesharp/rpiv-todo/tool/types.ts";

export type { TaskState } from "@juicesharp/rpiv-todo/state/state.ts";

export const TOOL_NAME = "todo";
export const COMMAND_NAME = "todos";
export const ACTIONS = ["create", "update", "list", "get", "delete", "clear"] as const;
export const STATUSES = ["pending", "in_progress", "completed", "deleted"] as const;

export const resultText = ({ content }: { content: { type: string; text?: string }[] }): string =>
	content.map((part) => part.text ?? "").join("\n");

export interface JsonSchema {
	type: string;
	required?: string[];
	properties?: Record<string, JsonSchema>;
	items?: JsonSchema;
	enum?: string[];
}

/** A fresh copy of the schema without its prose, and with only the keywords that every provider accepts. */
function strip({ type, required, properties, items, enum: values }: JsonSchema): JsonSchema {
	return {
		type,
		...(required && { required: [...required] }),
		...(properties && {
			properties: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, strip(field)])),
		}),
		...(items && { items: strip(items) }),
		...(values && { enum: [...values] }),
	};
}

export const strippedSchema = (): JsonSchema => strip(TodoParamsSchema as unknown as JsonSchema);
