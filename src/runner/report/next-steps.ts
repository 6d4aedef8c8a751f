import { dirname, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getAgentDir, SessionManager } from "@earendil-works/pi-coding-agent";
import type { RunOptions } from "../../host.ts";
import { formatIds } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { truncate } from "../../text.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { RunDetails } from "../state/outcome.ts";
import { shellQuote } from "../state/text.ts";

/** In double quotes where a shell leaves that as it is, since they are easier to type an answer into. */
const asArgument = (text: string): string => (/["$`\\!]/.test(text) ? shellQuote(text) : `"${text}"`);

function piCommand(options: string[], subcommands: string[]): string {
	return ["pi", ...options, "-p", ...subcommands.map((subcommand) => asArgument(`/todos ${subcommand}`))].join(" ");
}

/** Gives the whole shell command for some subcommands of `/todos`. */
export type Shell = (subcommands: string[]) => string;

/** The options with which Pi itself says to resume a session. `pi -c` would take whichever session is the newest. */
function resumeOptions({ sessionManager, cwd }: ExtensionContext, id: string): string[] {
	const folder = sessionManager.getSessionDir();
	// An id finds a session only in the folder of sessions, and the reader's own may have been opened from elsewhere.
	const ownFile = id === sessionManager.getSessionId() ? sessionManager.getSessionFile() : undefined;
	const isElsewhere = ownFile && resolve(dirname(ownFile)) !== resolve(folder);
	const isUsualFolder = !folder || resolve(folder) === resolve(SessionManager.create(cwd).getSessionDir());
	return [
		...(process.argv.includes("--agent-dir") ? ["--agent-dir", asArgument(getAgentDir())] : []),
		...(isUsualFolder ? [] : ["--session-dir", asArgument(folder)]),
		...["--session", isElsewhere ? asArgument(ownFile) : id],
	];
}

export const shellForSession =
	(ctx: ExtensionContext, id: string): Shell =>
	(subcommands) =>
		piCommand(resumeOptions(ctx, id), subcommands);

/** Undefined if the reader has a UI, or the session no file to come back to. */
export const shellOfReader = (ctx: ExtensionContext): Shell | undefined =>
	ctx.hasUI || !ctx.sessionManager.getSessionFile()
		? undefined
		: shellForSession(ctx, ctx.sessionManager.getSessionId());

/** `optionsElsewhere` are the run's options, if the reader is in another session. */
export function nextStepLines(
	{ failedId, waitingId: id, source, checks }: NonNullable<RunDetails["next"]>,
	shell: Shell | undefined,
	optionsElsewhere?: RunOptions,
): string[] {
	const lines: string[] = [];
	function addStep(text: string, ...subcommands: string[]): void {
		const command = shell && translate("report.fromShell", { command: shell(subcommands) });
		lines.push(sanitizeTerminalText(command ? `${text} ${command}` : text));
	}
	if (failedId) addStep(translate("report.howToSeeOutput", { id: failedId }), `show ${failedId}`);
	if (id)
		addStep(
			translate(source ? "report.howToAnswerInFile" : "report.howToAnswer", { id, source: source ?? "" }),
			`answer ${id} TEXT`,
			"run",
		);
	const checksStay = checks.length > 0 ? [translate("report.checksStay", { commands: commandsOf(checks) })] : [];
	const options = optionTexts(optionsElsewhere ?? {}).join(" ");
	if (options) addStep(translate("report.optionsElsewhere", { options }), "run");
	else addStep([...checksStay, translate("report.howToResume")].join(" "), "run");
	return lines;
}

/** Each option that is set, as it would be typed. */
export function optionTexts({ checks = [], only, minutes, cost, wait, commit }: Partial<RunOptions>): string[] {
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
