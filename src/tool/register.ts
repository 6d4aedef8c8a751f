import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import type { Config } from "../config.ts";
import { isRecord } from "../json.ts";
import { engineModule } from "../late-modules.ts";
import { replay } from "../session/history.ts";
import type { LazySession } from "../session/lazy-session.ts";
import { guard } from "../session/stale.ts";
import { resultText, TOOL_NAME } from "./call.ts";
import { declareTool } from "./declaration.ts";
import { repair } from "./repair.ts";

export function registerTool(pi: ExtensionAPI, session: LazySession, config: Config): void {
	pi.registerTool({
		...declareTool(config),
		prepareArguments: (args) => repair(engineModule.loaded?.prepareAsUpstream(args) ?? args),
		async execute(_id, args, signal, _onUpdate, ctx) {
			const { executeCall } = await engineModule.load();
			return executeCall((await session.load()).store, args, signal, ctx);
		},
		renderCall(args, theme, context) {
			if (session.view) return session.view.cards.renderCall(args, theme, context);
			// Pi draws a resumed transcript before session_start, which reports a failed load.
			session.load().then(context.invalidate, () => {});
			return new Text(theme.fg("toolTitle", theme.bold(TOOL_NAME)), 0, 0);
		},
		renderResult(result, options, theme, context) {
			if (session.view) return session.view.cards.renderResult(result, options, theme, context);
			return new Text(context.isError ? stripVTControlCharacters(resultText(result)) : "", 0, 0);
		},
	});

	// Pi awaits this before prepareArguments, which is synchronous and needs upstream's hook.
	pi.on(
		"tool_execution_start",
		guard(async ({ toolName }) => {
			if (toolName === TOOL_NAME) await engineModule.load();
		}),
	);

	// Drawing here sends its errors to the host, and not to the model as the failure of a saved change.
	pi.on(
		"tool_execution_end",
		guard(({ toolName }, ctx) => {
			if (toolName === TOOL_NAME) session.view?.draw(ctx);
		}),
	);

	// Pi 0.87, which pi-web pins, ignores the isError of a returned result.
	pi.on("tool_result", ({ toolName, details, isError }) =>
		toolName === TOOL_NAME && !isError && isRecord(details) && details.error ? { isError: true } : undefined,
	);

	// Hosts expect the list in every result, also in those that Pi writes for an aborted or blocked call.
	pi.on(
		"message_end",
		guard(({ message }, ctx) => {
			if (message.role !== "toolResult" || message.toolName !== TOOL_NAME || !message.isError) return;
			if (isRecord(message.details) && message.details.tasks) return;
			const error = resultText(message);
			const details = { action: "list", params: {}, ...replay(ctx.sessionManager.getBranch()), error };
			return { message: { ...message, details: details as unknown as typeof message.details } };
		}),
	);
}
