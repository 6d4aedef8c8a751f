// `/todos --json`, which gives a host the list as data. `Answer` in `../host.ts` describes it.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer, AnswerTask } from "../host.ts";
import { stateOf } from "../list/marks.ts";
import { allTasks, idsOf } from "../list/tasks.ts";
import { withWholeFile } from "../list/views.ts";
import type { Store } from "../store/store.ts";
import { collectNotices, notify } from "../ui/notify.ts";
import { shownTasks } from "../ui/screen.ts";
import type { CommandHooks } from "./request.ts";

export interface JsonRequest {
	id?: string;
	/** The subcommand and its arguments. Empty for a read. */
	input: string;
}

export function jsonRequestIn(typed: string): JsonRequest | undefined {
	const match = /^\s*--json(?:=(\S*))?(?:\s+|$)/.exec(typed);
	return match ? { id: match[1], input: typed.slice(match[0].length) } : undefined;
}

/** JSON leaves these as they are, though a line reader may split at them and a terminal may obey them. */
const asOneLine = (answer: Answer): string =>
	JSON.stringify(answer).replace(
		/[\u007f-\u009f\u2028\u2029]/g,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
	);

/** Begins to gather what a command says and changes. The returned function answers, and does nothing the second time. */
export function beginAnswer(
	{ id, input }: JsonRequest,
	store: Store<CommandHooks>,
	ctx: ExtensionContext,
): (ok: boolean) => void {
	const takeNotices = collectNotices(ctx);
	const changed = new Set<number>();
	const unsubscribe = store.subscribe(({ by, ids }, changeCtx) => {
		// A command only finds the file's edits.
		if (changeCtx === ctx && by !== "file") for (const each of ids) changed.add(each);
	});
	let isAnswered = false;

	return (ok) => {
		if (isAnswered) return;
		isAnswered = true;
		unsubscribe();
		const message = takeNotices().join("\n");
		const journal = store.read(ctx);
		const { run, workOn } = store.extension.answerFields?.(journal) ?? {};
		const tasks = allTasks(withWholeFile(journal.list))
			.filter((task) => !input || changed.has(task.id))
			.map((task): AnswerTask => ({ ...task, state: stateOf(task), ...workOn?.(task) }));
		const [plan, link] = [idsOf(shownTasks(journal)), journal.list.link?.path];
		notify(ctx, asOneLine({ id, ok, message, changed: [...changed], tasks, plan, link, run }), ok ? "info" : "error");
	};
}
