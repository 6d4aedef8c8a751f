import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Config } from "../settings/config.ts";
import { type JsonSchema, strippedSchema, TOOL_NAME } from "../upstream/schema.ts";

// A strict decoder writes keys only in their declared order, so this is the order in which a model writes them.
const FIELDS = [
	...["action", "id", "tasks", "subject", "description", "activeForm", "status", "reason"],
	...["blockedBy", "addBlockedBy", "removeBlockedBy", "owner", "metadata", "includeDeleted"],
	...["phase", "before", "next", "end"],
];
const MINIMAL_FIELDS = ["action", "id", "tasks", "subject", "status", "next"];

const TASK_FIELDS = { id: { type: "number" }, subject: { type: "string" }, status: { type: "string" } };

const batchSchema = (properties: Record<string, JsonSchema>): JsonSchema => ({
	type: "array",
	items: { type: "object", properties },
});

const ADDED_FIELDS: Record<string, JsonSchema> = {
	tasks: batchSchema({ ...TASK_FIELDS, reason: { type: "string" } }),
	reason: { type: "string" },
	phase: { type: "string" },
	before: { type: "number" },
	next: { type: "number" },
	end: { type: "boolean" },
};

const OUTPUT_SCHEMA: JsonSchema = {
	type: "object",
	required: ["tasks"],
	properties: {
		tasks: { type: "array", items: { type: "object", required: Object.keys(TASK_FIELDS), properties: TASK_FIELDS } },
	},
};

const toolDescription = (fields: string[]): string =>
	"Plan 3+ steps as tasks; next starts that id. completed only when really done, " +
	`waiting${fields.includes("reason") ? " (reason)" : ""} if it needs the user. ` +
	`Never call alone: send with real tool calls${fields.includes("end") ? ", or with your final answer and end:true" : ""}.`;

export function declareTool({ schema, guidance }: Config, mayEnd: boolean): Omit<ToolDefinition, "execute"> {
	const upstream = strippedSchema();
	const known = { ...upstream.properties, ...ADDED_FIELDS };
	known.status.enum?.push("waiting");
	// The minimal schema leaves out `reason`, in batch items too.
	if (schema === "minimal") known.tasks = batchSchema(TASK_FIELDS);
	const fields = schema === "minimal" ? MINIMAL_FIELDS : FIELDS.filter((name) => mayEnd || name !== "end");
	return {
		name: TOOL_NAME,
		label: "Todo",
		description: guidance.description ?? toolDescription(fields),
		promptSnippet: guidance.promptSnippet,
		promptGuidelines: guidance.promptGuidelines,
		parameters: { ...upstream, properties: Object.fromEntries(fields.map((name) => [name, known[name]])) },
		outputSchema: OUTPUT_SCHEMA,
		// It writes only to the session, and a person can undo every change.
		annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: false },
	};
}

/** Whether a provider accepts a user message straight after a tool result. Bedrock and Mistral's models do not. */
export function takesUserAfterTool(
	{ api, provider, model }: { api: string; provider: string; model: string },
	registry: ExtensionContext["modelRegistry"],
): boolean {
	const compat = registry.find(provider, model)?.compat;
	if (compat && "requiresAssistantAfterToolResult" in compat && compat.requiresAssistantAfterToolResult) return false;
	return !/bedrock|(mis|mix|minis|magis|codes|devs|pix)tral/i.test(`${api} ${provider} ${model}`);
}
