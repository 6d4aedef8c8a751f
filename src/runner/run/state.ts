import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { RunEnd, RunOptions, Task } from "../../host.ts";
import type { Commits } from "../commits/commits.ts";
import type { Completer } from "../completion/completer.ts";
import type { Halt } from "../completion/state.ts";
import type { Terms } from "../state/terms.ts";
import { type Assignments, createAssignments } from "./assignments.ts";
import { type Budget, createBudget } from "./budget.ts";
import { createTrimmer, type Trimmer } from "./trim.ts";
import { type Evidence, judge, type Verdict } from "./verdict.ts";

/** Why a run ends, with what its report says of that. After `handedOver` the model goes on, with the person's request. */
export type Ending = Halt | { why: RunEnd | "handedOver" } | { why: "overflow"; cause: string };

/** What a run may ask of its life (`life/life.ts`). */
export interface Life {
	/** The run ends once the model has stopped, which is at the end of this turn at the latest. */
	stop(ending: Ending): void;
	/** Ends the run without waiting for the model. */
	endNow(ending: Ending): Promise<void>;
	/** Undefined until the run has a reason to end. */
	ending(): Ending | undefined;
}

/**
 * Used if the person clears the list during a run, which ends its terms. Nothing is in scope, so the run cannot
 * succeed.
 */
const NO_TERMS: Terms = {
	options: { checks: [], only: [] },
	owed: new Set(),
	lost: [],
	fileEdits: [],
	isRunning: true,
};

/** What the parts of one run share. None of it is saved: what has to outlast the run is in its terms. */
export interface RunState extends Completer {
	options: RunOptions;
	life: Life;
	/** Set under `--commit`. */
	commits?: Commits;
	assignments: Assignments;
	budget: Budget;
	trimmer: Trimmer;
	/** The tasks that the model has worked on. */
	tried: Set<number>;
	/** The output of the closing check's last failure that was no task's own. */
	closingOutput?: string;
	terms(): Terms;
	currentTask(): Task | undefined;
	/** Reads the linked file, and judges how things stand. */
	verdict(ctx: ExtensionContext): Promise<Verdict>;
	/** The same without a look at git, for when only the tasks' outcomes matter. */
	verdictOnTasks(ctx: ExtensionContext): Promise<Verdict>;
}

export function createRunState(
	session: Completer,
	options: RunOptions,
	life: Life,
	commits: Commits | undefined,
	startCtx: ExtensionContext,
): RunState {
	const { pi, store, checks, config } = session;

	async function evidenceOfTasks(ctx: ExtensionContext): Promise<Evidence> {
		const { link } = (await store.refresh(ctx)).list;
		const isFileReadable = !link || (await store.linkedFile()).isReadable();
		const passedChecks = checks.passedOn(undefined);
		return { terms: state.terms(), list: store.journal.list, isFileReadable, passedChecks };
	}

	const state: RunState = {
		...session,
		options,
		life,
		commits,
		assignments: createAssignments(store, () => state.terms().options),
		budget: createBudget(options, startCtx),
		trimmer: createTrimmer(pi, config.trimAfter, startCtx.cwd),
		tried: new Set(),
		terms: () => store.journal.terms ?? NO_TERMS,
		currentTask: () => state.assignments.currentIn(store.journal.list),
		verdictOnTasks: (ctx) => evidenceOfTasks(ctx).then(judge),
		async verdict(ctx) {
			const evidence = await evidenceOfTasks(ctx);
			const verdict = judge(evidence);
			// Looking at the tree is slow, and can change nothing while a task is open.
			const look = verdict.isWorkDone ? await commits?.look() : undefined;
			const remains = look && (await commits?.remains(look));
			if (!remains) return verdict;
			return judge({
				...evidence,
				passedChecks: checks.passedOn(look),
				uncommitted: remains.files,
				hasLooseEnds: remains.hasLooseEnds,
			});
		},
	};
	return state;
}
