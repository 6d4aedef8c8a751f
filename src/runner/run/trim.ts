// Removes from the model's context the tool output that only finished tasks needed. It does nothing for a model that
// may reject an edited context.

import { basename, resolve } from "node:path";
import type { ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import {
	type ContextEditEntryDraft,
	type ExtensionAPI,
	estimateTokens,
	type TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { LIMITS } from "../../list/limits.ts";
import { checksOf } from "../../list/marks.ts";
import { allTasks, byId, idsOf, isActive, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { callsIn } from "../../store/knowledge.ts";

type Model = NonNullable<ExtensionContext["model"]>;

const CLAUDE = /claude|opus|sonnet|haiku|fable/i;
/** Up to version 4.6, a thinking block is not tied to the input before it. */
const OLDER_CLAUDE = /claude-(?:instant|v?[23])|(?:opus|sonnet|haiku)[- ]4(?:[-.][0-6])?(?!\d|[-.]\d\d?(?!\d))/i;

/** A Bedrock id such as `amazon.nova-pro`. The id of a profile of one's own need not say which model it is. */
const NAMES_VENDOR = /[a-z\d]\.[a-z]/;
/** The ids of services that choose a model for each request. */
const ROUTER = /^openrouter\/|^@preset\/|(?:^|[/-])(?:auto|router)(?:$|[:/-])/i;
const VIRTUAL_MODEL_API = "pi-virtual";

/**
 * Claude's newest models tie each thinking block to the input before it. Once that input has been edited they reject
 * every request of the session, unless it asks them to drop such blocks. Pi asks only on some routes. An edit
 * has to be safe for any model that may answer next.
 */
export function acceptsContextEdits(model: Model): boolean {
	const { api, id, name, compat } = model;
	const names = `${id} ${name}`;
	if (api === VIRTUAL_MODEL_API || ROUTER.test(id)) return false;
	if (OLDER_CLAUDE.test(names)) return true;
	// Whatever it is called, a model behind Anthropic's protocol may be Claude.
	if (api === "anthropic-messages")
		return !!compat && "supportsMidConvoEffort" in compat && compat.supportsMidConvoEffort === true;
	if (api !== "bedrock-converse-stream") return !CLAUDE.test(names);
	// On Bedrock, whether Pi asks depends on the region and on thinking being on, so no newer Claude is trimmed there.
	return NAMES_VENDOR.test(id) && !CLAUDE.test(names);
}

/** A smaller result is not worth a request to fetch it again. */
const MIN_TOKENS = 200;
const PLACEHOLDER = "[Output of a finished task, trimmed. Fetch it again if you need it.]";
const PLACEHOLDER_TOKENS = Math.ceil(PLACEHOLDER.length / 4);

/** Another tool's result, such as a sub-agent's report, may be impossible to fetch again. */
const REPEATABLE_TOOLS = ["read", "bash", "grep", "find", "ls"];
const FILE_NAME = /[\p{L}\d_-]*(?:\.[\p{L}\d_-]+)+/gu;

function fileNamesIn({ arguments: { path, command } }: ToolCall): string[] {
	if (typeof path === "string") return [basename(path)];
	return typeof command === "string" ? (command.slice(0, LIMITS.check).match(FILE_NAME) ?? []) : [];
}

/** Returns a function that tells whether an open task names a file. */
function isNamedByOpenTask(list: List): (fileName: string) => boolean {
	const texts = allTasks(list)
		.filter(isOpen)
		.map((task) => [task.subject, task.description, ...checksOf(task)].join(" "));
	const words = new Set(texts.join(" ").match(/[\p{L}\d_.-]*[\p{L}\d_]/gu));
	return (fileName) => fileName.split(" ").every((word) => words.has(word));
}

/** A large tool result that the model's context still shows. */
interface Output {
	entryId: string;
	tokens: number;
	/** The file or the command, and the part of it that was asked for. */
	source: string;
	part: string;
	/** The names of the files that its path or command mentions. */
	fileNames: string[];
	/** The tasks that it was fetched for. If none was in progress, this is filled in when a task next starts or ends. */
	owners: number[];
}

export interface Trimmer {
	/** `ended` is the tasks that the turn finished, dropped or parked. Returns the edits that are due, if any. */
	afterTurn(turn: TurnEndEvent, list: List, ended: number[]): ContextEditEntryDraft[];
	tokensTrimmed(): number;
}

export function createTrimmer(pi: ExtensionAPI, trimAfter: number, cwd: string): Trimmer {
	let outputs: Output[] = [];
	const trimmedSources = new Set<string>();
	let tokensTrimmed = 0;

	function sourceOf({ name, arguments: args }: ToolCall): Pick<Output, "source" | "part"> {
		const { path, command, timeout: _timeout, ...rest } = args;
		const file = typeof path === "string" ? resolve(cwd, path) : undefined;
		const source = JSON.stringify([name, file, command, file || command ? undefined : rest]);
		return { source, part: source + JSON.stringify(rest, Object.keys(rest).sort()) };
	}

	const isRepeatable = ({ name }: ToolCall): boolean =>
		REPEATABLE_TOOLS.includes(name) &&
		pi.getAllTools().some((tool) => tool.name === name && tool.sourceInfo.source === "builtin");

	/**
	 * The linked file and skills are instructions for the whole run. Pi loads a skill by having the model read its file.
	 */
	function isInstructions(source: string, { link }: List): boolean {
		const skills = pi.getCommands().flatMap((command) => (command.source === "skill" ? command.sourceInfo.path : []));
		return ["SKILL.md", ...skills, ...(link ? [link.path] : [])].some((path) => source.includes(basename(path)));
	}

	function outputsOf({ message, toolResultEntryIds, context }: TurnEndEvent, list: List): Output[] {
		const calls = message.role === "assistant" ? callsIn(message) : [];
		return toolResultEntryIds.flatMap((entryId) => {
			const [result] = context.contextEntries.findLast(({ sourceEntry }) => sourceEntry.id === entryId)?.messages ?? [];
			const call = result?.role === "toolResult" && calls.find(({ id }) => id === result.toolCallId);
			if (!call || !isRepeatable(call)) return [];
			const [tokens, origin] = [estimateTokens(result), sourceOf(call)];
			if (tokens < MIN_TOKENS || isInstructions(origin.source, list)) return [];
			return { entryId, tokens, ...origin, fileNames: fileNamesIn(call), owners: idsOf(list.tasks.filter(isActive)) };
		});
	}

	function trim(
		candidates: Output[],
		{ context }: TurnEndEvent,
		isFinished: (id: number) => boolean,
	): ContextEditEntryDraft[] {
		// Compaction may have taken some already.
		const shown = new Set(
			context.contextEntries.flatMap(({ sourceEntry, messages }) => (messages.length > 0 ? sourceEntry.id : [])),
		);
		outputs = outputs.filter(({ entryId }) => shown.has(entryId));
		const newest = new Map(outputs.map((output) => [output.part, output]));
		// If the model had to fetch something again after a trim, more than one task needs it, so the newest copy stays.
		const isFetchedAgain = (output: Output): boolean =>
			trimmedSources.has(output.source) && newest.get(output.part) === output;
		const due = candidates.filter(
			(output) => shown.has(output.entryId) && output.owners.every(isFinished) && !isFetchedAgain(output),
		);
		const saved = due.reduce((sum, { tokens }) => sum + tokens - PLACEHOLDER_TOKENS, 0);
		if (saved < trimAfter) return [];

		tokensTrimmed += saved;
		outputs = outputs.filter((output) => !due.includes(output));
		for (const { source } of due) trimmedSources.add(source);
		const replacement = { content: [{ type: "text" as const, text: PLACEHOLDER }] };
		return due.map(({ entryId }) => ({ type: "context_edit", targetId: entryId, replacement }));
	}

	return {
		afterTurn(turn, list, ended) {
			const claimants = ended.length > 0 ? ended : idsOf(list.tasks.filter(isActive));
			for (const output of outputs) if (output.owners.length === 0) output.owners = claimants;
			// The model has yet to see this turn's results, so they are never among those trimmed.
			const earlier = outputs;
			outputs = [...earlier, ...outputsOf(turn, list)];
			if (ended.length === 0) return [];
			const tasks = byId(allTasks(list));
			const isFinished = (id: number): boolean => {
				const task = tasks.get(id);
				return !task || !isOpen(task);
			};
			if (!ended.some(isFinished)) return [];
			const isStillNeeded = isNamedByOpenTask(list);
			return trim(
				earlier.filter(({ fileNames }) => !fileNames.some(isStillNeeded)),
				turn,
				isFinished,
			);
		},
		tokensTrimmed: () => tokensTrimmed,
	};
}
