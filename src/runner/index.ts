// `runner/` is checks, commits and `/todos run`. It extends the list through the hooks in `../seam.ts`, and no other
// folder imports it. Until a session has a run or a check, only this file is loaded. `hooks.ts` then loads the rest.

import type { CustomEntry, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import type { Task } from "../host.ts";
import { isRecord } from "../json.ts";
import { commandsModule, lazyModule, sessionModule } from "../pi/lazy-modules.ts";
import type { Session } from "../pi/session.ts";
import { guardStale } from "../pi/stale.ts";
import type { Config } from "../settings/config.ts";
import type { Journal } from "../store/journal.ts";
import type { RunnerHooks } from "./hooks.ts";
import { REPORT_ENTRY, REVERT_ENTRY, TERMS_ENTRY, WORK_ENTRY } from "./state/entries.ts";

const runnerModule = lazyModule(() => import("./hooks.ts"), commandsModule);
/** A resumed transcript needs only this part. */
const viewsModule = lazyModule(() => import("./report/cards.ts"), sessionModule);

const OWN_ENTRIES = [TERMS_ENTRY, WORK_ENTRY, REVERT_ENTRY];

// `list/marks.ts` would be one more file to load at Pi's start.
const hasChecks = ({ metadata }: Task): boolean =>
	isRecord(metadata?.["rpiv-todo-lean"]) && "checks" in metadata["rpiv-todo-lean"];

/** How much of each history is known to hold nothing of ours. */
const searched = new WeakMap<Journal["history"], number>();

function isNeededBy({ history, list }: Journal): boolean {
	const isOurs = (item: Journal["history"][number]): boolean =>
		"after" in item ? item.checked.length > 0 : OWN_ENTRIES.includes(item.customType);
	if (searched.get(history) === history.length) return false;
	const isNeeded =
		history.slice(searched.get(history)).some(isOurs) || list.tasks.some(hasChecks) || list.unlisted.some(hasChecks);
	if (!isNeeded) searched.set(history, history.length);
	return isNeeded;
}

export function addRunner(pi: ExtensionAPI, session: Session, config: Config): void {
	let runner: RunnerHooks | undefined;

	async function load(): Promise<RunnerHooks> {
		const [{ createRunnerHooks }, loaded] = [await runnerModule.load(), await session.load()];
		await viewsModule.load();
		runner ??= createRunnerHooks(pi, config, session.callOrder, loaded);
		return runner;
	}

	async function loadIfNeeded(ctx: ExtensionContext): Promise<RunnerHooks | undefined> {
		const journal = runner ? undefined : (await session.loadIfListed(ctx))?.store.read(ctx);
		return journal && isNeededBy(journal) ? load() : runner;
	}

	let hasStashes: Promise<boolean> | undefined;
	/** Another session's run may have left stashes for a linked file's tasks. Git is asked once. */
	async function loadIfStashed(ctx: ExtensionContext): Promise<RunnerHooks | undefined> {
		if ((await loadIfNeeded(ctx)) || !session.loaded?.store.journal.list.link) return runner;
		hasStashes ??= pi.exec("git", ["stash", "list"], { cwd: ctx.cwd }).then(({ stdout }) => stdout.includes(": todo-"));
		return (await hasStashes) ? load() : undefined;
	}

	session.extension = {
		catchUp: async (ctx) => (await loadIfNeeded(ctx))?.noticeCrash(ctx),
		async aroundCall(call) {
			const loaded = await loadIfStashed(call.ctx);
			if (loaded) return loaded.aroundCall(call);
			const end = await call.save();
			// The list refuses a call that completes a task whose check it has only just found in the linked file.
			return (end.result instanceof Error && (await loadIfNeeded(call.ctx))?.aroundCall(call)) || end;
		},
		refuseEdit: async (makeEdit, ctx) => runner?.refuseEdit(makeEdit, ctx),
		claimOn: (task) => runner?.claimOn(task),
		offer: (list) => runner?.offer(list),
		openFile: async (turn, ctx) => (await loadIfNeeded(ctx))?.openFile(turn, ctx),
		subcommands: {
			run: {
				group: "runs",
				argumentHelp: {
					FILE: "option.file",
					off: "option.off",
					"--only IDS|PHASE": "option.only",
					"--check COMMAND": "option.check",
					"--commit": "option.commit",
					"--minutes N": "option.minutes",
					"--cost N": "option.cost",
					"--wait MINUTES": "option.wait",
				},
				syntax: "[FILE|off] [--only IDS|PHASE] [--check COMMAND] [--commit] [--minutes N] [--cost N] [--wait MINUTES]",
				words: ["off"],
				takesFile: true,
				run: async (request) => (await load()).run(request),
			},
			report: {
				group: "runs",
				hint: { entryType: TERMS_ENTRY, key: "notice.report" },
				run: async (request) => (await load()).report(request),
			},
		},
		async beforeSubcommand(name, input, ctx) {
			const { changes } = (await session.load()).store.read(ctx);
			// Another session's run may be meant.
			if (changes.length === 0 && (name === "show" || name === "answer"))
				await (await load()).refuseIfListIsElsewhere(ctx, `${name} ${input}`);
			if (name === "show" || name === "board") await (await loadIfStashed(ctx))?.refreshStashes(ctx);
		},
		boardKeys: [{ key: "R", label: "board.run", run: async (ctx) => (await load()).toggleRun(ctx) }],
		answerFields: (journal) => runner?.answerFields(journal),
		activity: () => runner?.heading(),
		taskLines: (task, journal) => runner?.workLines(task, journal),
		planLines: () => runner?.planLines(),
		cardLines({ id, details, redraw }, theme) {
			if (!details) return runner?.runningLines(id, theme, redraw) ?? [];
			if (!details.checks && !details.commits && !details.setAside) return [];
			// A failed load is reported by the first real use.
			if (!viewsModule.loaded) viewsModule.load().then(redraw, () => {});
			return viewsModule.loaded?.sideEffectLines(details, theme) ?? [];
		},
	};

	const resumeTerms = async (_: unknown, ctx: ExtensionContext) => (await loadIfNeeded(ctx))?.resumeTerms(ctx);
	// Only a prompt has the first event. It is early enough to order the calls of the very first message.
	pi.on("before_agent_start", guardStale(resumeTerms));
	pi.on("agent_start", guardStale(resumeTerms));
	pi.registerEntryRenderer(TERMS_ENTRY, ({ data }: CustomEntry, _options, theme) => {
		if (!isRecord(data) || !data.report) return undefined;
		const report = new Text("", 1, 0);
		const word = (): void =>
			report.setText(theme.fg("muted", viewsModule.loaded?.reportText(data, runner?.isPaused()) ?? ""));
		if (viewsModule.loaded) word();
		else viewsModule.load().then(word, () => {});
		return report;
	});
	pi.registerEntryRenderer(REPORT_ENTRY, ({ data }: CustomEntry, _options, theme) =>
		isRecord(data) ? new Text(theme.fg("muted", String(data.text).replace(/[^\P{Cc}\n]/gu, " ")), 1, 0) : undefined,
	);
	// Pi draws a resumed transcript first, and paints it again once this event is over.
	pi.on("session_start", async () => void (await viewsModule.loading?.catch(() => {})));
}
