import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Config } from "../config.ts";
import { type JsonSchema, strippedSchema } from "../upstream/schema.ts";
import { TOOL_NAME } from "./call.ts";

// With the sentence that Pi appends when codemode is on, this fills the 240-token budget.
const DESCRIPTION =
	"Plan 3+ steps as tasks. Keep one in_progress; completed only when really done, next starts that id. " +
	"Send updates with your next real tool call.";

const ADDED_FIELDS: Record<string, JsonSchema> = {
	tasks: { type: "array", items: { type: "object", properties: { subject: { type: "string" } } } },
	next: { type: "number" },
};
const MINIMAL_FIELDS = ["action", "id", "subject", "status", "tasks", "next"];

const OUTPUT_SCHEMA: JsonSchema = {
	type: "object",
	required: ["tasks"],
	properties: {
		tasks: {
			type: "array",
			items: {
				type: "object",
				required: ["id", "subject", "status"],
				properties: { id: { type: "number" }, subject: { type: "string" }, status: { type: "string" } },
			},
		},
	},
};

export function declareTool({ schema, guidance }: Config): Omit<ToolDefinition, "execute"> {
	const upstream = strippedSchema();
	const fields = Object.entries({ ...upstream.properties, ...ADDED_FIELDS });
	const declared = schema === "minimal" ? fields.filter(([name]) => MINIMAL_FIELDS.includes(name)) : fields;
	return {
		name: TOOL_NAME,
		label: "Todo",
		description: guidance.description ?? DESCRIPTION,
		promptSnippet: guidance.promptSnippet,
		promptGuidelines: guidance.promptGuidelines,
		parameters: { ...upstream, properties: Object.fromEntries(declared) },
		outputSchema: OUTPUT_SCHEMA,
	};
}
