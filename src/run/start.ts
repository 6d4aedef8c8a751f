import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nameFiles } from "../completion/commit-text.ts";
import { refreshStashes } from "../completion/find-stashes.ts";
import { type LeftWork, takeUpLeftWork } from "../completion/left-work.ts";
import { prepareCommits } from "../completion/open-commits.ts";
import { checksOf } from "../list/marks.ts";
import type { Scope } from "../list/scope.ts";
import { scopeTest } from "../list/scope.ts";
import { findTasks, formatIds, idsOf, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { withWholeFile } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { optionsInForce } from "../store/kept-options.ts";
import type { Store } from "../store/store.ts";
import type { RunOptions, Terms } from "../store/terms.ts";
import { owesOpenTasks } from "../store/terms.ts";
import { truncate } from "../text.ts";
import { notify } from "../ui/notify.ts";
import { commandsOf } from "../ui/task-text.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { hasPrice } from "./budget.ts";
import { closeCommits } from "./commits-after-run.ts";
import { createRun, type Run } from "./run.ts";
import type { RunSession } from "./state.ts";
import { createRunState } from "./state.ts";
import { acceptsContextEdits } from "./trim-safety.ts";

/** What a person has asked for. An option that they did not name is absent. */
export interface RunRequest {
	typed: string;
	options: Partial<RunOptions>;
	/** The file that they named. It is linked only once nothing else refuses the run. */
	link?: { applyTo(list: List): Promise<List>; save(): Promise<void> };
	/** Finds the tasks that `--only` names. */
	scopeIn?(list: List): Scope;
}

const BARE_RUN: RunRequest = { typed: "", options: {} };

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

/** Each option that is set, as it would be typed. */
function optionTexts({ checks = [], only, minutes, cost, wait, commit }: Partial<RunOptions>): string[] {
	const texts = [
		checks.length > 0 && `--check ${commandsOf(checks)}`,
		commit && "--commit",
		only && `--only ${truncate(formatIds(only), 80)}`,
		minutes && `--minutes ${minutes}`,
		cost && `--cost ${cost}`,
		wait && `--wait ${wait}`,
	];
	return texts.filter((text) => typeof text === "string");
}

function startNotice({ store, config }: RunSession, ctx: ExtensionContext, terms: Terms, request: RunRequest): string {
	const { list } = store.journal;
	const { checks: _checks, ...limits } = request.options;
	const isNamed = (name: string): boolean => name in request.options || (name === "only" && !!request.scopeIn);
	const inherited = Object.fromEntries(Object.entries(terms.options).filter(([name]) => !isNamed(name)));
	const [commands, named, kept] = [checksUnder(terms, list), optionTexts(limits), optionTexts(inherited)];
	const parts = [
		translate("run.started", { count: [...findTasks(list, terms.owed).values()].filter(isOpen).length }),
		commands.length > 0 && translate("run.checks", { commands: commandsOf(commands), seconds: config.checkSeconds }),
		named.length > 0 && `(${named.join(" ")})`,
		kept.length > 0 && translate("run.inherited", { options: kept.join(" ") }),
		terms.options.cost && !hasPrice(ctx) && translate("run.noPrice"),
		config.trimAfter > 0 && ctx.model && !acceptsContextEdits(ctx.model) && translate("run.noTrimming"),
		ctx.hasUI && translate("run.howToStop"),
	];
	return parts.filter(Boolean).join(" ");
}

/**
 * Starts a run, or throws a UserError. Returns undefined if the run had nothing to work on, and so has ended already.
 */
export async function startRun(
	session: RunSession,
	ctx: ExtensionContext,
	request = BARE_RUN,
): Promise<Run | undefined> {
	const { pi, store, completion } = session;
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
	if (planned.owed.size + planned.lost.length === 0) refuseCommand("run.empty");
	const needsBash = planned.options.commit || checksUnder(planned, list).length > 0;
	if (needsBash && !pi.getActiveTools().includes("bash")) refuseCommand("run.noBash");
	// `run off` may have forgotten the terms that the model is still committing under.
	if (!planned.options.commit) await closeCommits(completion, ctx);
	const git = planned.options.commit ? await prepareCommits(completion, ctx, list.link) : undefined;
	let leftWork: LeftWork | undefined;
	try {
		// The work of a task that was cut short may be there. Another session has to find it just as it was left.
		const isResume = !isOtherFile && earlier?.options.commit;
		if (git?.uncommitted.length && !isResume && !(list.link && git.areFilesAsLeft))
			refuseCommand("run.dirty", { files: nameFiles(git.uncommitted) });
		await request.link?.save();
		leftWork = await git?.begin();
	} catch (error) {
		git?.cancel();
		throw error;
	}

	await refreshStashes(store, ctx);
	const terms = chooseTerms(request, earlier, kept, store.read(ctx).list);
	store.saveTerms(ctx, terms);
	const state = createRunState(session, terms.options, ctx);
	completion.halt = undefined;
	completion.failures.clear();
	completion.checks.clear();
	const run = createRun(state);
	store.run = run;
	const resumed = leftWork && (await takeUpLeftWork(completion, ctx, leftWork));
	state.commitLines = completion.commits ? [completion.commits.rules, ...(resumed?.lines ?? [])] : [];
	const lack = await run.reasonToEnd(ctx);
	if (lack) return void (await run.end(ctx, lack));
	if (terms.options.commit) notify(ctx, translate("run.editsAreCommitted"), "warning");
	notify(ctx, startNotice(session, ctx, terms, request));
	if (resumed?.files.length) notify(ctx, translate("run.resumedDirty", { files: nameFiles(resumed.files) }), "warning");
	return run;
}

/** `/todos run off` with no run on. */
export function forgetTerms(store: Store, ctx: ExtensionContext): void {
	const { terms, kept } = store.read(ctx);
	const hasOptions = terms !== undefined || optionsInForce(kept) !== undefined;
	if (hasOptions) store.saveTerms(ctx, undefined);
	notify(ctx, translate(hasOptions ? "run.forgotten" : "run.notRunning"));
}
