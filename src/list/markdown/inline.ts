import { Marked, type Token } from "@earendil-works/pi-tui";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

let marked: Marked | undefined;

/** Bare links stay text, since a link would swallow the escapes in it. */
function inlineTokens(markdown: string): Token[] {
	marked ??= new Marked({ tokenizer: { url: () => undefined } });
	return marked.Lexer.lexInline(markdown, marked.defaults);
}

const SPELLING = /(`[^`]*`)|\\([!-/:-@[-`{-~])|&(?:#(\d{1,6})|#x([\da-f]{1,5})|(amp|lt|gt|quot|apos|nbsp));/gi;

/** One line of Markdown with its escapes and entities read, outside code. */
export const unescapeText = (line: string): string =>
	line.replace(SPELLING, (whole, code, escaped, decimal, hex, name) => {
		if (decimal || hex) return String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16));
		return code ?? escaped ?? ENTITIES[name] ?? whole;
	});

function textOf(token: Token): string {
	if (token.type === "strong" || token.type === "em" || token.type === "del")
		return (token.tokens ?? []).map(textOf).join("");
	if (token.type === "escape") return token.raw.slice(1);
	// Code and links keep their spelling, which says more than their text.
	return token.type === "text" ? unescapeText(token.raw) : token.raw;
}

/** The lexer's time grows with the square of the marks in a line, so a line with more keeps them. */
const MOST_MARKS = 32;

/** One line of Markdown as text, without its emphasis. */
export function plainText(line: string): string {
	const marks = line.replace(/\\./g, "").match(/[*_~<[]/g)?.length ?? 0;
	return marks === 0 || marks > MOST_MARKS
		? unescapeText(line.trim())
		: inlineTokens(line.replace(/(?<!\\)<!--(?:(?!-->).)*-->\s*$/, "").trim())
				.map(textOf)
				.join("");
}

const entities = (text: string): string => text.replace(/./gsu, (character) => `&#${character.codePointAt(0)};`);

/** Text as one line of Markdown that `plainText` reads back exactly, and that has no markup of its own. */
export const escapeText = (text: string): string =>
	text
		.replace(/[\\`*~[\]<|$]|&(?=#?\w+;)|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[-+#>=:]|(?<=^\d+)[.)]|#$/gu, "\\$&")
		// An escaped box still reads as a box, because some formatters write one so.
		.replace(/^\\\[(?=\s*.?\s*\\\])/u, entities("["))
		.replace(/^[\s•［]|\s$|[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffd]/gu, entities);
