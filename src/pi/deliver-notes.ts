import type {
	ContextEvent,
	ExtensionAPI,
	ExtensionContext,
	MessageEndEvent,
	MessageEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { takesUserAfterTool } from "../model/declaration.ts";
import type { Config } from "../settings/config.ts";
import { HIDDEN_MESSAGE_ENTRY, mayHoldList, NOTE_ENTRY } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import type { ToolResult } from "../store/knowledge.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { modelModule } from "./lazy-modules.ts";
import type { Session } from "./session.ts";
import { guardStale } from "./stale.ts";

type NoteMessage = Parameters<ExtensionAPI["sendMessage"]>[0];

/**
 * A hidden message is sent as a user's. For a provider that rejects one straight after a tool result, this moves the
 * text of ours into that result. Only the request changes, so it also mends a session that another model began.
 */
function carryInResults({ messages }: ContextEvent, { model, modelRegistry }: ExtensionContext) {
	const isOurs = (message: ContextEvent["messages"][number]): boolean =>
		message.role === "custom" && [NOTE_ENTRY, HIDDEN_MESSAGE_ENTRY].includes(message.customType);
	// The last reply tells which model a virtual one stands for.
	const candidates = [
		model && { ...model, model: model.id },
		messages.findLast((message) => message.role === "assistant"),
	];
	if (candidates.every((each) => !each || takesUserAfterTool(each, modelRegistry))) return undefined;
	const carried: typeof messages = [];
	for (const message of messages) {
		// Pi leaves a reply that failed out of the request.
		const last = carried.findLast(
			(each) => each.role !== "assistant" || !["error", "aborted"].includes(each.stopReason),
		);
		if (last?.role === "toolResult" && message.role === "custom" && isOurs(message)) {
			const { content } = message;
			last.content.push(...(typeof content === "string" ? [{ type: "text" as const, text: content }] : content));
		} else carried.push(message);
	}
	return carried.length < messages.length ? { messages: carried } : undefined;
}

/**
 * Delivers notes to the model, such as "the user edited the list". A note always joins a request that Pi is about to
 * make anyway, so it never costs a request of its own.
 */
export function deliverNotes(pi: ExtensionAPI, session: Session, { remindAfter }: Config): void {
	/**
	 * True when the next agent_start will come without a before_agent_start, as on a retry and in older versions of Pi.
	 */
	let needsNoteAtStart = true;
	let isBetweenTurns = false;

	async function journalOf(ctx: ExtensionContext): Promise<Journal | undefined> {
		const journal = await (await session.loadIfListed(ctx))?.store.refresh(ctx);
		return journal && pi.getActiveTools().includes(TOOL_NAME) ? journal : undefined;
	}

	const startTimeOf = ({ sessionManager }: ExtensionContext): string => sessionManager.getHeader()?.timestamp ?? "";

	async function noteFor(
		journal: Journal | undefined,
		ctx: ExtensionContext,
		isPrompt = false,
	): Promise<NoteMessage | undefined> {
		if (!journal) return undefined;
		const { unreportedChanges, hasLostListToCompaction, hasStaleList } = journal.model;
		const mayRemind = isPrompt && remindAfter > 0 && journal.list.tasks.some(({ status }) => status === "in_progress");
		if (unreportedChanges.length === 0 && !hasLostListToCompaction && !hasStaleList && !mayRemind) return undefined;
		if (journal.changes.length === 0 && !ctx.sessionManager.getEntries().some(mayHoldList)) return undefined;
		const { takeDueNote, withPromptReminder } = await modelModule.load();
		const due = takeDueNote(journal, session.extension);
		const note = mayRemind ? withPromptReminder(due, journal, startTimeOf(ctx), session.extension) : due;
		return note && { customType: NOTE_ENTRY, display: false, ...note };
	}

	/**
	 * Sends the note as a steering message, unless the person has one queued. Pi delivers one per turn, so ours would
	 * then arrive late and might cost a request.
	 */
	async function steer(ctx: ExtensionContext): Promise<void> {
		const note = await noteFor(await journalOf(ctx), ctx);
		if (note && !ctx.hasPendingMessages()) pi.sendMessage(note, { deliverAs: "steer" });
	}

	/**
	 * Sends the note for Pi to append when the turn ends. A `turn_end` handler could do the same, but having one makes Pi
	 * copy the session at every turn.
	 */
	async function sendAfterTurn(journal: Journal | undefined, ctx: ExtensionContext, isPrompt = false): Promise<void> {
		const note = await noteFor(journal, ctx, isPrompt);
		if (note) pi.sendMessage(note, { triggerTurn: false });
	}

	/**
	 * After the turn's last tool result, sends any due note and adds any due reminder. The reminder is appended to that
	 * result, because some providers bill or reject a separate user message there.
	 */
	async function onResult(message: ToolResult, ctx: ExtensionContext): Promise<MessageEndEventResult | undefined> {
		const before = await journalOf(ctx);
		if (!before) return undefined;
		// Pi stores the result only after this event.
		const model = (await modelModule.load()).afterResult(before.model, message);
		if (model.pendingCallIds.length > 0) return undefined;
		const journal = { ...before, model };
		isBetweenTurns = true;
		await sendAfterTurn(journal, ctx);
		if (remindAfter === 0 || model.otherCalls < remindAfter || model.isReminded) return undefined;
		const text = (await modelModule.load()).reminder(journal, startTimeOf(ctx), session.extension);
		return text ? { message: { ...message, content: [...message.content, { type: "text", text }] } } : undefined;
	}

	async function afterMessage(
		{ message }: MessageEndEvent,
		ctx: ExtensionContext,
	): Promise<MessageEndEventResult | undefined> {
		if (message.role === "toolResult") return onResult(message, ctx);
		if (message.role !== "assistant") return undefined;
		needsNoteAtStart = message.stopReason === "error";
		const isLastWord = message.stopReason === "stop" && !message.content.some((part) => part.type === "toolCall");
		if (isLastWord && ctx.hasPendingMessages()) {
			isBetweenTurns = true;
			await sendAfterTurn(await journalOf(ctx), ctx, true);
		}
		return undefined;
	}

	pi.on(
		"before_agent_start",
		guardStale(async (_event, ctx) => {
			needsNoteAtStart = false;
			return { message: await noteFor(await journalOf(ctx), ctx, true) };
		}),
	);
	pi.on(
		"agent_start",
		guardStale(async (_event, ctx) => {
			if (needsNoteAtStart) await steer(ctx);
		}),
	);
	pi.on("message_end", guardStale(afterMessage));
	pi.on("context", guardStale(carryInResults));
	pi.on(
		"session_compact",
		guardStale(async ({ willRetry }, ctx) => {
			if (willRetry) needsNoteAtStart = true;
			else if (isBetweenTurns) await steer(ctx);
		}),
	);
	const endGap = (): void => {
		isBetweenTurns = false;
	};
	pi.on("turn_start", endGap);
	pi.on("agent_end", endGap);
	pi.on("agent_settled", () => {
		needsNoteAtStart = true;
	});
}
