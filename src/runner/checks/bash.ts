import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import type { SideEffects } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { truncateBytes } from "../../text.ts";
import { resultText } from "../../upstream/schema.ts";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";
import { failureLinesIn } from "../state/text.ts";

/** What one call of the tool lends for as long as it lasts. Only then can a command be run through Pi's `bash`. */
export interface CallContext {
	ctx: ExtensionToolContext;
	callId: string;
	signal?: AbortSignal;
	timeoutSeconds: number;
	/** Filled in as the call goes on. */
	sideEffects: SideEffects;
	/**
	 * Resolves when the other tool calls of the model's message have ended. They may be doing the very work that is to be
	 * checked.
	 */
	otherToolsEnded(): Promise<void>;
	/** The model does not see the reply to a call that a codemode script made. For such a call, this sends a message. */
	tellIfScripted(text: string): void;
	/** The call is refused because only a run may commit its work. The person gets this warning once for each prompt. */
	deferToRun(warning: string): void;
	/** `--minutes` has passed, which cuts any command short. */
	isOutOfTime(): boolean;
	/** Shows on the call's card that a command is running, or that none is. */
	showCommand(command: string | undefined): void;
}

const OUTPUT_LIMITS = { maxLines: 30, maxBytes: 2000 };
const NAMING_LINES = 4;
const NAMING_LINE_BYTES = 160;

export interface CommandResult {
	/** `notRun` is a command that was blocked, or that this Pi has no way to run. */
	status: "passed" | "failed" | "notRun";
	/** The end of its output, or why it was not run. */
	output: string;
	/** Some extensions replace `bash` with one that gives none. */
	exitCode?: number;
}

export const quoteCommand = (command: string): string => `\`${sanitizeTerminalText(command)}\``;

/** The output's end. If that does not name what failed, the first lines that do are put ahead of it. */
function excerptOf(text: string): string {
	const endWithin = (limits: typeof OUTPUT_LIMITS): string => sanitizeLines(truncateTail(text, limits).content);
	const end = endWithin(OUTPUT_LIMITS);
	const naming = failureLinesIn(sanitizeLines(text)).slice(0, NAMING_LINES);
	if (naming.length === 0 || end.includes(naming[0])) return end;
	const head = [...naming.map((line) => truncateBytes(line, NAMING_LINE_BYTES, "…")), "…", ""].join("\n");
	const { maxLines, maxBytes } = OUTPUT_LIMITS;
	return head + endWithin({ maxLines: maxLines - naming.length - 1, maxBytes: maxBytes - Buffer.byteLength(head) });
}

/** Runs a command through Pi's `bash` tool, so that permission extensions and sandboxes apply. */
export async function runInBash(
	command: string,
	{ ctx, timeoutSeconds, showCommand }: CallContext,
): Promise<CommandResult> {
	// Pi 0.87, which pi-web pins, cannot call a tool for us.
	if (!ctx.executeTool)
		return { status: "notRun", output: "This version of Pi cannot run a command for an extension." };
	showCommand(command);
	const { result, isError, durationMs } = await ctx
		.executeTool("bash", { command, timeout: timeoutSeconds })
		.finally(() => showCommand(undefined));
	ctx.signal?.throwIfAborted();
	const output = excerptOf(resultText(result));
	// Pi reports a duration only for a call that reached its tool, so an error without one means that the call was
	// blocked.
	if (isError && durationMs === undefined) return { status: "notRun", output };
	const code = isRecord(result.structuredContent) ? result.structuredContent.exit_code : undefined;
	const exitCode = typeof code === "number" ? code : undefined;
	return { status: isError || exitCode ? "failed" : "passed", output, exitCode };
}

export interface Failure extends CommandResult {
	command: string;
	/** The tasks that needed it to pass. */
	ids: number[];
	/** What else the model can do about it. */
	advice?: string;
}
