// Tracks the background jobs of the pi-subagents extension. That extension tells the model to end its turn until a job
// reports, so a run must not take such a stop for idling.

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../json.ts";
import { nameFirst } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Checks } from "../checks/checks.ts";

const MAX_WAIT_MS = 60 * 60_000;

/** The background jobs that began during one of this session's runs, and are still under way. */
export class BackgroundJobs {
	/** The name of each, by its id. */
	readonly running = new Map<string, string>();
	/** A job has reported or asked a question, and the model has had no turn since. */
	hasNews = false;
	private endWait?: () => void;

	/** `sessionOfRun` is the session's id and file while a run is on. Sessions may share one bus of events. */
	constructor({ events }: ExtensionAPI, checks: Checks, sessionOfRun: () => unknown[] | undefined) {
		events.on("subagent:async-started", (job) => {
			const session = sessionOfRun();
			if (!session || !isRecord(job) || typeof job.id !== "string") return;
			if (job.sessionId && !session.includes(job.sessionId)) return;
			this.running.set(job.id, String(job.agent ?? job.id));
			checks.writingCallIds.add(job.id);
			checks.onWrite();
		});
		events.on("subagent:async-complete", (job) => {
			if (!isRecord(job) || !this.running.delete(String(job.runId))) return;
			checks.writingCallIds.delete(String(job.runId));
			checks.onWrite();
			if (job.triggerTurn !== false || this.running.size === 0) this.wake();
		});
		events.on("pi-intercom:detach-request", () => this.wake());
	}

	/** The model has something to read, so any wait is over. */
	wake(): void {
		this.hasNews = true;
		this.endWait?.();
	}

	/** Waits for news, for at most `maxMs` or an hour, and until `signal` aborts. False if the time ran out. */
	async wait(maxMs: number, signal: AbortSignal): Promise<boolean> {
		const { promise, resolve } = Promise.withResolvers<boolean>();
		this.endWait = () => resolve(true);
		signal.addEventListener("abort", this.endWait);
		// Timers may fire a moment early, hence the extra millisecond.
		const timer = setTimeout(resolve, Math.max(0, Math.min(maxMs, MAX_WAIT_MS)) + 1, false);
		const isWoken = await promise;
		clearTimeout(timer);
		this.endWait = undefined;
		return isWoken;
	}

	get isWaitedFor(): boolean {
		return this.endWait !== undefined;
	}

	get names(): string {
		return sanitizeTerminalText(nameFirst([...this.running.values()], 5, String));
	}
}
