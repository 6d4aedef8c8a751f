import type {
	AgentBeforeSettleEvent,
	BoundaryResult,
	ExtensionAPI,
	ExtensionContext,
	SessionBoundaryDraft,
} from "@earendil-works/pi-coding-agent";
import type { CommandSession } from "../commands/request.ts";
import { isOpen } from "../list/tasks.ts";
import { dueNote } from "../model/notes.ts";
import {
	afterStop,
	continueMessage,
	lackOfWork,
	MOST_CONTINUATIONS,
	type Run,
	type RunEnd,
	runFrom,
	startMessage,
} from "../model/running.ts";
import { translate } from "../settings/languages.ts";
import { NOTE_ENTRY } from "../store/entries.ts";
import type { Store } from "../store/store.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { namesOf } from "../ui/task-text.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { guard } from "./stale.ts";

const RUN_ENTRY = "rpiv-todo-run";

/** `/todos run`: the only code that starts or prolongs a run. */
export function createRunner(pi: ExtensionAPI, store: Store): CommandSession["runner"] {
	let run: Run | undefined;
	let settled: PromiseWithResolvers<void> | undefined;

	function end(ctx: ExtensionContext, why: RunEnd | "aborted" | "error" | "prompt" | "off"): void {
		run = undefined;
		const tasks = namesOf(store.read(ctx).list.tasks.filter(isOpen));
		const isAsked = why === "done" || why === "off" || why === "prompt";
		notify(ctx, translate(`run.${why}`, { tasks, most: MOST_CONTINUATIONS }), isAsked ? "info" : "warning");
	}

	async function beforeSettle(
		{ outcome, entries }: AgentBeforeSettleEvent,
		ctx: ExtensionContext,
	): Promise<BoundaryResult | undefined> {
		const journal = await store.refresh(ctx);
		if (!run) return undefined;
		const next = outcome === "completed" ? afterStop(run, journal.list) : outcome;
		if (typeof next === "string") return void end(ctx, next);
		run = next;
		const note = dueNote(journal);
		const drafts: SessionBoundaryDraft[] = note
			? [{ type: "custom_message", customType: NOTE_ENTRY, display: false, ...note }]
			: [];
		drafts.push({
			type: "custom_message",
			customType: RUN_ENTRY,
			display: false,
			content: continueMessage(journal.list),
		});
		return { entries: [...entries, ...drafts], continue: true };
	}

	// Only once a list is run, because Pi copies the session for every agent_before_settle that has a handler.
	function listen(): void {
		pi.on("agent_before_settle", guard(beforeSettle));
		pi.on(
			"input",
			guard(({ source }, ctx) => {
				if (run && source !== "extension") end(ctx, "prompt");
			}),
		);
		pi.on(
			"agent_settled",
			guard((_event, ctx) => {
				settled?.resolve();
				// Pi skips agent_before_settle after an abort.
				if (run) end(ctx, "aborted");
			}),
		);
	}

	return {
		async start(ctx) {
			if (run) return notify(ctx, translate("run.started"));
			if (!pi.getActiveTools().includes(TOOL_NAME)) refuseCommand("run.noTool");
			if (!ctx.model) refuseCommand("run.noModel");
			const { list } = store.read(ctx);
			const lack = lackOfWork(list);
			if (lack === "done") refuseCommand("run.empty");
			if (lack) return end(ctx, lack);
			if (!settled) listen();
			settled = Promise.withResolvers();
			const started = runFrom(list);
			run = started;
			notify(ctx, translate("run.started"));
			const begin = (): void => {
				if (run !== started || !ctx.isIdle()) return;
				const content = startMessage(store.read(ctx).list);
				pi.sendMessage({ customType: RUN_ENTRY, display: false, content }, { triggerTurn: true });
			};
			// A model that is at work is sent on when it stops. If Pi is only compacting, the run begins after that.
			if (ctx.isIdle()) begin();
			else void ctx.waitForIdle().then(guard(begin));
			// Without a UI, Pi exits as soon as its last command returns.
			if (!ctx.hasUI) await settled.promise;
		},
		stop: (ctx) => (run ? end(ctx, "off") : notify(ctx, translate("run.notRunning"))),
	};
}
