import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { CallEvent, ResultDetails } from "../host.ts";
import { isRecord } from "../json.ts";
import { modelModule } from "./lazy-modules.ts";
import type { Session } from "./session.ts";

/**
 * Answers other extensions' `rpiv-todo:call` events. Several sessions may share one bus, so only the session that the
 * event names answers.
 */
export function answerCalls(pi: ExtensionAPI, session: Session): void {
	let current: ExtensionContext | undefined;
	const remember = (_event: unknown, ctx: ExtensionContext): void => {
		current = ctx;
	};
	pi.on("session_start", remember);
	// An SDK host that never calls `bindExtensions` emits no session_start.
	pi.on("agent_start", remember);

	async function answer(event: unknown): Promise<void> {
		const ctx = current;
		if (!ctx || !isRecord(event) || session.lifetime.signal.aborted) return;
		const request: Partial<CallEvent> = event;
		if (request.sessionId !== ctx.sessionManager.getSessionId()) return;
		const reply = (details: ResultDetails): unknown =>
			typeof request.reply === "function" && request.reply(structuredClone(details));
		let details: ResultDetails;
		try {
			// Copied through JSON, so that the caller cannot later modify what we save.
			const args: unknown = JSON.parse(JSON.stringify(request.args ?? {}));
			const { executeCall } = await modelModule.load();
			({ details } = await executeCall((await session.load()).store, { args }, ctx));
		} catch (error) {
			details = await session.failure(ctx, (error as Error).message);
		}
		reply(details);
	}

	pi.events.on("rpiv-todo:call", session.withErrorReporting(answer));
}
