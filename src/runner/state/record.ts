// `runner/state/` is what the runner saves in a session. Start here: this file rebuilds the runner's state from the
// session's entries, as `store/journal.ts` rebuilds the list.

import type { CustomEntry } from "@earendil-works/pi-coding-agent";
import type { Revert, RunOutcome, TermsEntry } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { emptyList, findTask } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import type { Change } from "../../store/changes.ts";
import type { Journal } from "../../store/journal.ts";
import { REVERT_ENTRY, TERMS_ENTRY, WORK_ENTRY } from "./entries.ts";
import { termsAfter } from "./follow-terms.ts";
import { type DetailedOutcome, endingIn } from "./outcome.ts";
import type { KeptOptions } from "./terms.ts";
import { isRunOptions, keptAfter, readTerms, type Terms } from "./terms.ts";
import { emptyWork, forgetReusedIds, recordWork, restartTries, type Work } from "./work.ts";

interface RunRecord {
	/** The last run's terms, for as long as they are in force. */
	terms?: Terms;
	/** The terms that held before each change. */
	termsBefore: Map<Change, Terms | undefined>;
	kept?: KeptOptions;
	/** How the last run ended. Before format 6 there is only its report, as it was worded then. */
	ended?: DetailedOutcome | string;
	/** Its outcome, which format 5 has too. */
	outcome?: RunOutcome;
	/** The list as that run left it. */
	listAtEnd?: List;
	/** When the last run ended, or else began, in ms. */
	lastRunTime?: number;
	/** Set while the model's git has the linked file at an older text. */
	revert?: Revert;
	/** The tasks that were completed by passing their checks. */
	checked: Set<number>;
	work: Work;
}

export type RunJournal = Journal & RunRecord;

function recordChecked(checkedIds: Set<number>, { restartsIds, by, ids, before, after, checked }: Change): void {
	if (restartsIds) checkedIds.clear();
	// A box that the file clears and ticks again, as `git stash` and `git stash pop` do, has still passed.
	for (const id of by === "file" ? [] : ids.filter((each) => checkedIds.has(each))) {
		if (findTask(before, id)?.status !== findTask(after, id)?.status) checkedIds.delete(id);
	}
	for (const id of checked) checkedIds.add(id);
}

function recordTerms(record: RunRecord, { data, timestamp }: CustomEntry, list: List): void {
	record.terms = readTerms(data, list);
	record.kept = isRecord(data) && isRunOptions(data.kept) ? { options: data.kept } : undefined;
	// If Pi is killed during a run, an earlier run's report must not pass for this one's.
	if (record.terms?.isRunning) {
		record.ended = undefined;
		record.outcome = undefined;
		restartTries(record.work);
	}
	record.ended = endingIn(data) ?? record.ended;
	if (endingIn(data)) {
		record.listAtEnd = list;
		record.outcome = (data as TermsEntry).outcome;
	}
	if (isRecord(data) && (data.running || data.report)) record.lastRunTime = Date.parse(timestamp);
}

function readRevert(data: unknown): Revert | undefined {
	if (!isRecord(data) || typeof data.path !== "string" || typeof data.text !== "string") return undefined;
	return {
		path: data.path,
		text: data.text,
		revertedTo: typeof data.revertedTo === "string" ? data.revertedTo : undefined,
	};
}

function recordChange(record: RunRecord, change: Change): void {
	if (record.terms) record.termsBefore.set(change, record.terms);
	record.terms = termsAfter(change, record.termsBefore);
	record.kept &&= keptAfter(record.kept, change);
	recordChecked(record.checked, change);
	forgetReusedIds(record.work, change);
	restartTries(record.work, change);
}

/** How far each history has been read. Another branch has another history. */
const readings = new WeakMap<Journal["history"], { record: RunRecord; list: List; count: number }>();

/** The journal, with what the runner has added to that session. Each entry is read only once. */
export function withRunRecord(journal: Journal): RunJournal {
	const { history } = journal;
	const reading = readings.get(history) ?? {
		record: { termsBefore: new Map(), checked: new Set(), work: emptyWork() },
		list: emptyList(),
		count: 0,
	};
	readings.set(history, reading);
	const record: RunRecord = reading.record;
	for (const item of history.slice(reading.count)) {
		if ("after" in item) {
			reading.list = item.after;
			recordChange(record, item);
		} else if (item.customType === TERMS_ENTRY) recordTerms(record, item, reading.list);
		else if (item.customType === REVERT_ENTRY) record.revert = readRevert(item.data);
		else if (item.customType === WORK_ENTRY) recordWork(record.work, item.data);
	}
	reading.count = history.length;
	return { ...journal, ...record };
}
