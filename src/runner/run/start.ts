import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { RunOptions, Scope } from "../../host.ts";
import { checksOf } from "../../list/marks.ts";
import { currentTask, findTasks, idsOf, isOpen, isWorkable } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { withBacklog, withWholeFile } from "../../list/views.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { offeredList } from "../../store/offered.ts";
import { notify } from "../../ui/notify.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import { Commits } from "../commits/commits.ts";
import { refreshStashes } from "../commits/find-stashes.ts";
import { mendInterruptedCommit, openForRun } from "../commits/open.ts";
import { SetAsides } from "../commits/set-aside.ts";
import { beginWork } from "../git/open.ts";
import { optionTexts } from "../report/next-steps.ts";
import { remarkLine } from "../report/report.ts";
import { nameFiles } from "../report/task-lines.ts";
import { optionsOfLastRun } from "../state/last-run.ts";
import type { RunStore } from "../state/store.ts";
import { optionsInForce, owesOpenTasks, scopeTest, type Terms } from "../state/terms.ts";
import { reasonToEnd } from "./loop.ts";
import { passedOverRemarks, refuseIfOnlyUnreadSteps } from "./remarks.ts";
import type { Run } from "./run.ts";
import { acceptsContextEdits } from "./trim.ts";

/** What is remembered of a run that Esc has ended in the terminal, until the next prompt. */
export interface Pause {
	taskId: number;
	/** The files that the run left uncommitted, each with its `fileId`. */
	leftFiles?: Record<string, string>;
}

/** What a person has asked for. An option that they did not name is absent. */
export interface RunRequest {
	typed: string;
	options: Partial<RunOptions>;
	/** The file that they named. It is linked only once nothing else refuses the run. */
	link?: { applyTo(list: List): Promise<List>; save(): Promise<void> };
	/** Finds the tasks that `--only` names. */
	scopeIn?(list: List): Scope;
	/** Given if the run goes on from a pause. The person's prompt follows its first message, and starts the model. */
	pause?: Pause;
	/** Called once the run is on. */
	onBegun?(): void;
}

export const BARE_RUN: RunRequest = { typed: "", options: {} };

/** The terms of a new run. What the request does not name comes from the `earlier` ones, or from the `kept` options. */
function chooseTerms(request: RunRequest, earlier: Terms | undefined, kept: RunOptions | undefined, list: List): Terms {
	// Naming a file or `--only` chooses the tasks afresh.
	const resumed = request.link || request.scopeIn ? undefined : earlier;
	const scope = { only: resumed?.options.only, heading: resumed?.options.heading, ...request.scopeIn?.(list) };
	const options = { checks: [], ...kept, ...earlier?.options, ...scope, ...request.options };
	const isInScope = scopeTest(list, options);
	const { open = [], completed = [] } = Object.groupBy(
		withWholeFile(list).tasks.filter(({ id }) => isInScope(id)),
		(task) => (isOpen(task) ? "open" : task.status),
	);
	// Tasks that an unsuccessful run completed stay owed, because their checks have yet to pass at the end of a run.
	const stillOwed = resumed?.owed ?? idsOf(completed).filter((id) => earlier?.owed.has(id));
	const owed = new Set([...stillOwed, ...idsOf(open)]);
	const { lost = [], fileEdits = [] } = resumed ?? {};
	// If every task is completed already, the run owes them all, so that their checks are confirmed.
	const hasWork = owed.size + lost.length > 0;
	return { options, owed: hasWork ? owed : new Set(idsOf(completed)), lost, fileEdits, isRunning: true };
}

const checksUnder = ({ options, owed }: Terms, list: List): string[] => [
	...options.checks,
	...[...findTasks(list, owed).values()].flatMap(checksOf),
];

function startNotice(run: Run, ctx: ExtensionContext, request: RunRequest): string {
	const { store, config, terms } = run;
	const { list } = store.journal;
	const { checks: _checks, ...limits } = request.options;
	const isNamed = (name: string): boolean => name in request.options || (name === "only" && !!request.scopeIn);
	const inherited = Object.fromEntries(Object.entries(terms.options).filter(([name]) => !isNamed(name)));
	const [commands, named, kept] = [checksUnder(terms, list), optionTexts(limits), optionTexts(inherited)];
	const parts = [
		translate("run.started", {
			count: offeredList(list, run).tasks.filter((task) => terms.owed.has(task.id) && isWorkable(task)).length,
		}),
		commands.length > 0 && translate("run.checks", { commands: commandsOf(commands), seconds: config.checkSeconds }),
		named.length > 0 && translate("run.options", { options: named.join(" ") }),
		kept.length > 0 && translate("run.inherited", { options: kept.join(" ") }),
		terms.options.cost && !hasPrice(ctx) && translate("run.noPrice"),
		config.trimAfter > 0 && ctx.model && !acceptsContextEdits(ctx.model) && translate("run.noTrimming"),
		ctx.hasUI && translate("run.howToStop"),
	];
	return [parts.filter(Boolean).join(" "), ...passedOverRemarks(list, terms, ctx.cwd).map(remarkLine)].join("\n");
}

/** Throws a UserError unless the run can begin. Otherwise it saves the run's terms. */
export async function prepareRun(run: Run, request: RunRequest, ctx: ExtensionContext): Promise<void> {
	const { pi, store } = run;
	if (!pi.getActiveTools().includes(TOOL_NAME)) refuseCommand("run.noTool");
	if (!ctx.model) refuseCommand("run.noModel");
	const { list: before, terms: last } = store.read(ctx);
	const list = (await request.link?.applyTo(before)) ?? before;
	const isOtherFile = list.link?.path !== before.link?.path;
	// Linking another file begins a new plan. The last run's terms then lapse, unless that run left work open.
	const haveLapsed = last && isOtherFile && !owesOpenTasks(last, before);
	const earlier = haveLapsed ? undefined : last;
	const kept = optionsInForce(store.journal.kept);
	const planned = chooseTerms(request, earlier, kept, list);
	refuseIfOnlyUnreadSteps(list, ctx.cwd);
	if (planned.owed.size + planned.lost.length === 0) refuseCommand("run.empty");
	const needsBash = planned.options.commit || checksUnder(planned, list).length > 0;
	if (needsBash && !pi.getActiveTools().includes("bash")) refuseCommand("run.noBash");
	const firstTask = currentTask({ ...list, tasks: withBacklog(list).tasks.filter(({ id }) => planned.owed.has(id)) });
	const opened =
		planned.options.commit &&
		(await openForRun(
			ctx,
			{ list, firstTask, agreedFiles: request.pause?.leftFiles },
			(unlock) => run.hold(unlock),
			run.cancel.signal,
		));

	const hasNoOption = optionTexts(planned.options).length === 0;
	const ownRunTime = store.journal.lastRunTime ?? 0;
	const forgotten = hasNoOption && list.link && (await optionsOfLastRun(list.link.path, ownRunTime, ctx));

	await request.link?.save();
	if (forgotten) notify(ctx, translate("run.withoutOptions", { options: optionTexts(forgotten).join(" ") }), "warning");
	if (opened) {
		if (opened.interrupted) await mendInterruptedCommit(store, ctx, opened.interrupted);
		beginWork(opened);
		run.commits = new Commits(store, run.checks, opened.tree, opened.rules, (halt) => run.stop(halt));
		run.setAsides = new SetAsides(run.commits, (someList) => run.currentTask(someList));
	}
	await refreshStashes(store, ctx);
	run.start(chooseTerms(request, earlier, kept, store.read(ctx).list), ctx);
}

/** Takes up the work that the last run left. Then it stops the run if there is nothing to do, or else announces it. */
export async function startWork(run: Run, request: RunRequest, ctx: ExtensionContext): Promise<void> {
	const { lines = [], files = [] } = (await run.setAsides?.takeUpLeftWork(ctx)) ?? {};
	run.setAsides?.recordOwnerOfWork();
	run.leftWorkLines = lines;
	run.hints.isCorrectionDue = request.pause !== undefined;
	const why = await reasonToEnd(run, ctx);
	if (why) run.stop({ why });
	if (run.ending) return;
	if (run.commits) notify(ctx, translate("run.editsAreCommitted"), "warning");
	notify(ctx, startNotice(run, ctx, request));
	if (files.length > 0) notify(ctx, translate("run.resumedDirty", { files: nameFiles(files) }), "warning");
}

/** `/todos run off` with no run on. */
export function forgetTerms(store: RunStore, ctx: ExtensionContext): void {
	const { terms, kept } = store.read(ctx);
	const hasOptions = terms !== undefined || optionsInForce(kept) !== undefined;
	if (hasOptions) store.saveTerms(ctx, undefined);
	notify(ctx, translate(hasOptions ? "run.forgotten" : "run.notRunning"));
}

const hasPrice = ({ model }: ExtensionContext): boolean => !!(model?.cost.input || model?.cost.output);
