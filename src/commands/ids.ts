import type { Task } from "../host.ts";
import { allTasks, byId, idsOf } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { normalize, truncate } from "../text.ts";
import { tasksWithFileId } from "./file-ids.ts";
import { splitWord } from "./request.ts";

/** Splits `3`, `#3`, `1 2`, `1, 2` and `2-4`, typed in any character width, into ids and ranges. */
export const idWords = (input: string): string[] =>
	normalize(input)
		.split(/[-–—−~]/)
		.map((part) => part.trim())
		.join("-")
		.split(/[\s,、;]+/)
		.filter(Boolean);

export const isOnlyOurIds = (input: string): boolean => /^[#\d-]+$/.test(idWords(input).join(""));

/** Whether the input is nothing but ids, ours or the file's. */
export function isOnlyIds(input: string, list: List): boolean {
	const words = idWords(input);
	return words.length > 0 && words.every((word) => isOnlyOurIds(word) || tasksWithFileId(word, list).length > 0);
}

/** The ids that one word names: an id of ours or the file's, or a range of them. */
function* idsNamedBy(word: string, list: List): Generator<number> {
	const [, first, last = first] = /^#?(\d{1,15})(?:-#?(\d{1,15}))?$/.exec(word) ?? [];
	const ofFile = first ? [] : tasksWithFileId(word, list);
	if (ofFile.length > 0) return yield* idsOf(ofFile);
	if (!first || Number(first) > Number(last)) refuseCommand("error.badId", { word: truncate(word, 40) });
	for (let id = Number(first); id <= Number(last); id++) yield id;
}

/** The tasks that `input` names, each once. The first bad id refuses the whole command. */
export function namedTasks(input: string, list: List, includesDeleted = false): Task[] {
	const listed = byId(allTasks(list).filter((task) => includesDeleted || task.status !== "deleted"));
	const named = new Set<Task>();
	for (const word of idWords(input)) {
		for (const id of idsNamedBy(word, list)) named.add(listed.get(id) ?? refuseCommand("error.noTask", { id }));
	}
	return [...named];
}

const ID = String.raw`[#＃]?[\d０-９]+`;
const COMMA = "[,，、;；]";
const DASH = "[~～–—−－-]";
/**
 * Patterns for the ids at the start of a text, tried in order. The ids end at a colon, or else at a space. Without a
 * colon, a range's dash needs spaces on both sides or on neither, so `1 ~3 days` names only task 1.
 */
const LEADING_IDS = [
	new RegExp(String.raw`^(${ID}(?:\s*(?:${COMMA}|${DASH})\s*${ID})*)[,，]?(?:[:：]\s*|$)`),
	new RegExp(String.raw`^(${ID}(?:(?:\s*${COMMA}\s*|${DASH}|\s+${DASH}\s+)${ID})*)[,，]?\s+`),
	// A file's own ids, each of which has a digit.
	/^([^\s,:]+(?:\s*,\s*(?=[^\s,:]*\d)[^\s,:]+)*),?(?::\s*|\s+|$)/,
];

/** Splits `2, 3 some text` into the ids and the text. */
export function splitIds(input: string): [ids: string, text: string] {
	const match = LEADING_IDS.map((pattern) => pattern.exec(input)).find(Boolean);
	return match ? [match[1], input.slice(match[0].length)] : splitWord(input);
}
