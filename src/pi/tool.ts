import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { isRecord } from "../json.ts";
import { declareTool } from "../model/declaration.ts";
import type { Config } from "../settings/config.ts";
import { resultText, TOOL_NAME } from "../upstream/schema.ts";
import { modelModule, sessionModule } from "./lazy-modules.ts";
import type { Session } from "./session.ts";
import { guardStale } from "./stale.ts";

/**
 * Whether to offer the `end` field. Print and JSON mode output the last message only if it is the model's, and after
 * `end` it is a tool result.
 */
const mayEndIn = ({ mode, hasUI }: ExtensionContext, { endOnAnswer }: Config): boolean =>
	hasUI && mode !== "json" && (endOnAnswer ?? mode === "tui");

export function registerTool(pi: ExtensionAPI, session: Session, config: Config): void {
	const { callOrder } = session;
	let mayEnd = false;

	function register(): void {
		pi.registerTool({
			...declareTool(config, mayEnd),
			// One such tool makes Pi run all the calls of a message one after another. The model sees no difference.
			...(callOrder.isSequential && { executionMode: "sequential" }),
			// What this returns always fits the schema, because Pi's own validation error is long and gives hosts no list.
			// If the load has failed, `execute` says so.
			prepareArguments: (args) => modelModule.loaded?.prepareArguments(args) ?? { action: "list", sent: args },
			async execute(callId, args, signal, _onUpdate, ctx) {
				const { executeCall, isDirect } = await modelModule.load();
				const { store } = await session.load();
				const call = () => executeCall(store, { args, mayEnd, byModel: { callId, ctx, signal } }, ctx);
				// A script orders its own calls.
				return isDirect(store.read(ctx), callId) ? callOrder.inTurn(call) : call();
			},
			renderShell: "self",
			// Shows a plain title while the call runs. Once the result is there, its card replaces the title.
			renderCall(_args, theme, context) {
				const title = new Text(theme.fg("toolTitle", theme.bold(TOOL_NAME)), context.outputPad ?? 0, 0);
				function render(width: number): readonly string[] {
					if (isRecord(context.state) && context.state.isAnswered) return [];
					const [line] =
						session.extension.cardLines?.({ id: context.toolCallId, redraw: context.invalidate }, theme) ?? [];
					return ((line && sessionModule.loaded?.runningCard(line, theme, context.outputPad)) || title).render(width);
				}
				return { render, invalidate() {} };
			},
			renderResult(result, options, theme, context) {
				if (isRecord(context.state)) context.state.isAnswered = sessionModule.loaded !== undefined;
				if (sessionModule.loaded)
					return sessionModule.loaded.renderCard(session.extension, result, options, theme, context);
				// Pi draws a resumed transcript before session_start. A failed load is reported there, so it is ignored here.
				sessionModule.load().then(context.invalidate, () => {});
				return new Text(context.isError ? stripVTControlCharacters(resultText(result)) : "", 0, 0);
			},
		});
	}

	function registerAgain(): void {
		// Under --tools, registering turns on every tool named there, also those that another extension turned off.
		const active = pi.getActiveTools();
		register();
		pi.setActiveTools(active);
	}

	/** Hosts expect the list in every result, also in those that Pi writes for an aborted or blocked call. */
	async function addList({ message }: MessageEndEvent, ctx: ExtensionContext) {
		if (message.role !== "toolResult" || message.toolName !== TOOL_NAME || !message.isError) return undefined;
		if (isRecord(message.details) && message.details.tasks) return undefined;
		const details = await session.failure(ctx, resultText(message));
		return { message: { ...message, details: details as unknown as typeof message.details } };
	}

	register();
	callOrder.onModeChange = registerAgain;
	// Whether to offer `end` depends on the mode, which is known only at session_start. That is still before the first
	// request.
	pi.on(
		"session_start",
		guardStale((_event, ctx) => {
			mayEnd = mayEndIn(ctx, config);
			if (mayEnd) registerAgain();
		}),
	);

	// `prepareArguments` is synchronous, so its module is loaded here, in an event that Pi awaits first.
	pi.on(
		"tool_execution_start",
		guardStale(async ({ toolName }) => {
			if (toolName === TOOL_NAME) await modelModule.load();
		}),
	);

	// Deferred errors, such as a failure to draw, are thrown to the host from here. The model must not see them as the
	// failure of a change that was saved.
	pi.on(
		"tool_execution_end",
		session.withErrorReporting(() => {}),
	);

	// Pi 0.87, which pi-web pins, ignores the isError of a returned result.
	pi.on("tool_result", ({ toolName, details, isError }) =>
		toolName === TOOL_NAME && !isError && isRecord(details) && details.error ? { isError: true } : undefined,
	);

	pi.on("message_end", guardStale(addList));
}
