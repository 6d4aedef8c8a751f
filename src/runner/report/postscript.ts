// What a report gains when it is shown again, perhaps days later and far from the conversation.

import { type SessionEntry, truncateTail } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../json.ts";
import { stateOf } from "../../list/marks.ts";
import { allTasks, byId, findTasks, shortName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { nameFirst } from "../../text.ts";
import { stateLabel } from "../../ui/task-text.ts";
import { resultText } from "../../upstream/schema.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import { TERMS_ENTRY } from "../state/entries.ts";
import type { RunJournal } from "../state/record.ts";
import { quoted } from "./report.ts";

const LAST_WORDS_LIMITS = { maxLines: 8, maxBytes: 1000 };

function changedSinceLines({ ended, listAtEnd, list }: RunJournal): string[] {
	if (!listAtEnd || typeof ended !== "object") return [];
	const [then, now] = [
		findTasks(
			listAtEnd,
			ended.tasks.map(({ id }) => id),
		),
		byId(allTasks(list)),
	];
	const changed = [...then.values()].flatMap((old) => {
		const task = now.get(old.id);
		if (!task) return `${shortName(old)} (${translate("outcome.gone")})`;
		const isSame = stateOf(task) === stateOf(old) && task.subject === old.subject;
		return isSame ? [] : `${shortName(task)} (${stateLabel(stateOf(task))})`;
	});
	return changed.length > 0 ? [translate("report.changedSince", { tasks: nameFirst(changed, 10, String) })] : [];
}

/** The last text that the model wrote during the branch's last run. */
function lastWordsLines(branch: SessionEntry[]): string[] {
	const hasTermsWith = (field: string) => (entry: SessionEntry) =>
		entry.type === "custom" && entry.customType === TERMS_ENTRY && isRecord(entry.data) && !!entry.data[field];
	const run = branch.slice(branch.findLastIndex(hasTermsWith("running")), branch.findLastIndex(hasTermsWith("report")));
	const texts = run.map((entry) =>
		entry.type === "message" && entry.message.role === "assistant" ? resultText(entry.message).trim() : "",
	);
	const words = sanitizeLines(texts.findLast(Boolean) ?? "").replace(/\n\s*\n/g, "\n");
	const { content, truncated } = truncateTail(words, LAST_WORDS_LIMITS);
	return content ? [translate("report.lastWords"), ...quoted(`${truncated ? "…" : ""}${content}`.split("\n"))] : [];
}

export const postscriptLines = (journal: RunJournal, branch: SessionEntry[]): string[] => [
	...changedSinceLines(journal),
	...lastWordsLines(branch),
];
