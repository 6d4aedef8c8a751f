import { existsSync, statSync } from "node:fs";
import { parseArgs } from "node:util";
import { namedFile } from "../../commands/files.ts";
import type { CommandRequest } from "../../commands/request.ts";
import { prepareLink } from "../../commands/sync.ts";
import type { RunOptions } from "../../host.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { normalize, truncate } from "../../text.ts";
import type { RunRequest } from "../run/start.ts";
import { chosenScope } from "./only.ts";
import { refuseIfListIsElsewhere } from "./report.ts";

const OPTIONS = {
	only: { type: "string" },
	check: { type: "string", multiple: true },
	minutes: { type: "string" },
	cost: { type: "string" },
	wait: { type: "string" },
	commit: { type: "boolean" },
} as const;

/**
 * One word of the arguments, possibly quoted. A quote counts only at the start of a word or of an option's value, so
 * `Ann's.md` needs no quoting.
 */
const WORD = /(--\w+=|@)?(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|[“‘]([^”’]*)[”’])(?=\s|$)|\S+/g;

function wordsIn(input: string): string[] {
	return [...input.matchAll(WORD)].map(([whole, start = "", single, double, curly]) => {
		const quoted = single ?? double?.replace(/\\(["\\])/g, "$1") ?? curly;
		return quoted === undefined ? whole : start + quoted;
	});
}

const refuseValue = (option: string, value: string): never =>
	refuseCommand("error.badOption", { option, value: truncate(value, 40) });

function amount(option: string, value: string): number {
	const number = Number(normalize(value).replace(/^\$/, ""));
	return Number.isFinite(number) && number > 0 ? number : refuseValue(option, value);
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Refuses `--check npm test`, where the words after the value would be taken for a file's name. */
function refuseUnquotedValue(words: string[], cwd: string): void {
	for (const [index, word] of words.entries()) {
		const [, option, joined] = /^(--check|--only)(?:=(.*))?$/.exec(word) ?? [];
		if (!option) continue;
		const rest = [joined ?? [], words.slice(index + 1)].flat();
		const end = rest.findIndex((each) => Object.hasOwn(OPTIONS, /^--(\w+)/.exec(each)?.[1] ?? ""));
		const value = rest.slice(0, end < 0 ? undefined : end);
		const mayEndInFile = value.length === 2 && (/\.md$/i.test(value[1]) || isFile(namedFile(value[1], cwd).path));
		if (value.length > 1 && !mayEndInFile)
			refuseCommand("error.needsQuotes", { option, value: truncate(value.join(" "), 80) });
	}
}

function readArguments({ input, ctx, refuseUsage }: CommandRequest) {
	const args = wordsIn(input);
	refuseUnquotedValue(args, ctx.cwd);
	let parsed: ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true; tokens: true }>>;
	try {
		parsed = parseArgs({ args, options: OPTIONS, allowPositionals: true, tokens: true });
	} catch {
		return refuseUsage();
	}
	const { values, positionals, tokens } = parsed;
	// A file's name may hold spaces, but a word after an option's value is more likely a value that lacks its quotes.
	const isScattered =
		positionals.length > 1 && tokens.slice(0, positionals.length).some(({ kind }) => kind !== "positional");
	if (isScattered) refuseUsage();
	// An unset shell variable must not turn the check off.
	const checks = (values.check ?? []).map((command) => command.trim() || refuseValue("--check", command));
	const options: Partial<RunOptions> = {
		...(checks.length > 0 && { checks }),
		...(values.minutes !== undefined && { minutes: amount("--minutes", values.minutes) }),
		...(values.cost !== undefined && { cost: amount("--cost", values.cost) }),
		...(values.wait !== undefined && { wait: amount("--wait", values.wait) }),
		...(values.commit && { commit: true }),
	};
	return { file: positionals.join(" "), only: values.only, options };
}

export async function runRequestIn(request: CommandRequest): Promise<RunRequest> {
	const { input, ctx } = request;
	const { file, only, options } = readArguments(request);
	if (!file && request.store.journal.changes.length === 0) await refuseIfListIsElsewhere(ctx, `run ${input}`);
	return {
		typed: input,
		onBegun: request.answerEarly,
		options,
		link: file ? await prepareLink(request, file) : undefined,
		scopeIn: only === undefined ? undefined : (list) => chosenScope(only, list),
	};
}
