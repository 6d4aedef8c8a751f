import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isOptional, isWaiting } from "../../list/marks.ts";
import { isOpen } from "../../list/tasks.ts";
import { withBacklog } from "../../list/views.ts";
import { translate } from "../../settings/languages.ts";
import { shellQuote } from "../../text.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { RunJournal } from "../state/record.ts";
import { scopeTest } from "../state/scope.ts";

/** In double quotes where a shell leaves that as it is, since they are easier to type an answer into. */
const asArgument = (text: string): string => (/["$`\\!]/.test(text) ? shellQuote(text) : `"${text}"`);

function piCommand(options: string[], subcommands: string[]): string {
	return ["pi", ...options, "-p", ...subcommands.map((subcommand) => asArgument(`/todos ${subcommand}`))].join(" ");
}

/** Gives the whole shell command for some subcommands of `/todos`. */
export type Shell = (subcommands: string[]) => string;

/** By the session's id, since `pi -c` takes whichever is the newest. */
export function shellForSession({ sessionManager }: ExtensionContext, id: string): Shell {
	const folder = process.argv.includes("--session-dir")
		? ["--session-dir", asArgument(sessionManager.getSessionDir())]
		: [];
	return (subcommands) => piCommand([...folder, "--session", id], subcommands);
}

export const shellAfterRun = (ctx: ExtensionContext): Shell | undefined =>
	ctx.hasUI || !ctx.sessionManager.getSessionFile()
		? undefined
		: shellForSession(ctx, ctx.sessionManager.getSessionId());

function stepsIn({ list, terms, work }: RunJournal): { text: string; subcommands: string[] }[] {
	const { options = { checks: [] } } = terms ?? {};
	const isInScope = scopeTest(list, options);
	const tasks = withBacklog(list).tasks.filter((task) => isOpen(task) && !isOptional(task) && isInScope(task.id));
	const [failed, waiting] = [tasks.find(({ id }) => work.failures.has(id)), tasks.find(isWaiting)];
	const source = sanitizeTerminalText(list.link?.path ?? "");
	const checksStay =
		options.checks.length > 0 && translate("report.checksStay", { commands: commandsOf(options.checks) });
	const steps = [
		failed && { text: translate("report.howToSeeOutput", { id: failed.id }), subcommands: [`show ${failed.id}`] },
		waiting && {
			text: translate(source ? "report.howToAnswerInFile" : "report.howToAnswer", { id: waiting.id, source }),
			subcommands: [`answer ${waiting.id} TEXT`, "run"],
		},
		{ text: [checksStay, translate("report.howToResume")].filter(Boolean).join(" "), subcommands: ["run"] },
	];
	return steps.filter((step) => step !== undefined);
}

const fromShell = (shell: Shell, subcommands: string[]): string =>
	sanitizeTerminalText(translate("report.fromShell", { command: shell(subcommands) }));

export const nextStepLines = (journal: RunJournal, shell: Shell | undefined): string[] =>
	stepsIn(journal).map(({ text, subcommands }) => (shell ? `${text} ${fromShell(shell, subcommands)}` : text));

/** Only the commands, to add to a report that was made without them. */
export const shellLines = (journal: RunJournal, shell: Shell): string[] =>
	stepsIn(journal).map(({ subcommands }) => fromShell(shell, subcommands));
