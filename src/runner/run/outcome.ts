import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { RunEnd, TaskOutcome } from "../../host.ts";
import { isOptional, isWaiting, reasonOf } from "../../list/marks.ts";
import { allTasks, byId, isActive, isOpen, openBlockers } from "../../list/tasks.ts";
import { withBacklog } from "../../list/views.ts";
import { namedTask } from "../commits/messages.ts";
import type { DetailedOutcome, Ending, RunDetails } from "../state/outcome.ts";
import { ERRORS } from "../state/outcome.ts";
import type { RunJournal } from "../state/record.ts";
import { checksGuarding, scopeTest } from "../state/terms.ts";
import { emptyWork, recentFailure } from "../state/work.ts";
import { remarksOn } from "./remarks.ts";
import type { Run } from "./run.ts";
import type { JudgedTask, Verdict } from "./verdict.ts";

const EXIT = { success: 0, error: 1, unfinished: 2 };
/** Endings that are no success whatever the verdict. A failed request may only have been for the model's last words. */
const UNPROVEN: Ending["why"][] = [
	"notRun",
	"gitFailed",
	"checkFailsAnyway",
	"fault",
	"unwritable",
	"handedOver",
	"off",
];

/** The tasks with a commit come first, in the order of their commits. */
export function taskOutcomes(run: Run, verdict: Verdict): TaskOutcome[] {
	const { list, work, checked } = run.store.journal;
	const listed = byId(allTasks(list));
	const places = new Map([...work.commits.keys()].map((id, place) => [id, place]));

	function outcomeOf({ task, result }: JudgedTask): TaskOutcome {
		const { id, subject } = task;
		const hasPassedClosingCheck = verdict.isSuccess && checksGuarding(task, run.terms).length > 0;
		const isCutShort = run.commits?.tree.record.task?.id === id && !!run.commits.leftOver?.files.length;
		const wasTried = isActive(task) || run.tried.has(id) || isCutShort || recentFailure(work, id);
		// After a clear, a lost task's id may be another task's.
		const { commits, stashes } = (listed.get(id) ?? task) === task ? work : emptyWork();
		return {
			id,
			subject,
			state: result,
			reason: reasonOf(task) || undefined,
			checked: (result === "done" && (checked.has(id) || hasPassedClosingCheck)) || undefined,
			untried: (result === "open" && !wasTried) || undefined,
			commit: commits.get(id)?.hash,
			filesChanged: commits.get(id)?.filesChanged,
			stash: stashes.get(id)?.at(-1),
		};
	}

	const placeOf = ({ id }: TaskOutcome): number => places.get(id) ?? places.size;
	return verdict.tasks.map(outcomeOf).sort((left, right) => placeOf(left) - placeOf(right));
}

function whatClosingLacks({ commits }: Run, { dueChecks, uncommitted, hasLooseEnds }: Verdict): RunEnd {
	// Files that change after the closing commit also outdate the checks, but they are the cause.
	if (dueChecks.size > 0 && !commits?.hasClosingCommit) return "unchecked";
	if (uncommitted.length > 0) return "uncommitted";
	return hasLooseEnds ? "looseEnds" : "unchecked";
}

function reasonFor(run: Run, { why }: Ending, verdict: Verdict): RunEnd {
	if (verdict.isSuccess && !UNPROVEN.includes(why)) return "done";
	// The file may have changed since the reason to end was found, so only this verdict can make it "done".
	if (why === "done") return "incomplete";
	if (why === "unchecked") return whatClosingLacks(run, verdict);
	if (why === "overflow") return "error";
	if (why === "unwritable") return "unreadable";
	return why === "handedOver" ? "prompt" : why;
}

function nextSteps({ list, terms, work }: RunJournal): RunDetails["next"] {
	if (!terms) return undefined;
	const isInScope = scopeTest(list, terms.options);
	const tasks = withBacklog(list).tasks.filter((task) => isOpen(task) && !isOptional(task) && isInScope(task.id));
	const [failed, waiting] = [tasks.find(({ id }) => work.failures.has(id)), tasks.find(isWaiting)];
	return { failedId: failed?.id, waitingId: waiting?.id, source: list.link?.path, checks: terms.options.checks };
}

export function outcomeOfRun(run: Run, ending: Ending, verdict: Verdict, ctx: ExtensionContext): DetailedOutcome {
	const { journal } = run.store;
	const reason = reasonFor(run, ending, verdict);
	const isDone = reason === "done";
	const details: RunDetails = {
		...(!isDone &&
			(ending.why === "handedOver" || ending.why === "overflow" || ending.why === "unwritable") && { why: ending.why }),
		...("command" in ending && { command: ending.command }),
		...("cause" in ending && { cause: ending.cause }),
		...("tasks" in ending && { blameless: ending.tasks.map(namedTask) }),
		dueChecks: [...verdict.dueChecks.keys()],
		uncommitted: verdict.uncommitted,
		closingOutput: ["unchecked", "uncommitted", "looseEnds"].includes(reason) ? run.closing.output : undefined,
		spent: run.spent(ctx),
		tokensTrimmed: run.trimmer.tokensTrimmed(),
		outputs: {},
		blockers: {},
		remarks: remarksOn(run, ending, ctx.cwd),
		next: isDone ? undefined : nextSteps(journal),
	};
	const blockersOf = openBlockers(journal.list);
	for (const { task, result } of verdict.tasks.filter((each) => each.result !== "gone")) {
		const failure = result !== "done" && recentFailure(journal.work, task.id);
		if (failure) details.outputs[task.id] = failure.output;
		if (blockersOf(task).length > 0) details.blockers[task.id] = blockersOf(task);
	}
	const failureCode = ERRORS.includes(reason) ? EXIT.error : EXIT.unfinished;
	return { exitCode: isDone ? EXIT.success : failureCode, reason, tasks: taskOutcomes(run, verdict), details };
}
