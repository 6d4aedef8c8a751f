const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

const SPELLING = /(`[^`]*`)|\\([!-/:-@[-`{-~])|&(?:#(\d{1,6})|#x([\da-f]{1,5})|(amp|lt|gt|quot|apos|nbsp));/gi;

/** Decodes the backslash escapes and HTML entities in one line of Markdown, except inside code spans. */
export const unescapeText = (line: string): string =>
	line.replace(SPELLING, (whole, code, escaped, decimal, hex, name) => {
		if (decimal || hex) return String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16));
		return code ?? escaped ?? ENTITIES[name] ?? whole;
	});

// Markdown would find emphasis in `shop/__init__.py` and `**/*.ts`. We count it only where it begins and ends at a word
// boundary.
const OPENING = String.raw`(?<![\w/.*~\\-])(?!__\w+__)(\*{1,3}|_{1,3}|~~)(?![\s/.*])`;
const EMPHASISED = /((?:`[^`]*`|\\.|[^`\\]){1,300}?)/.source;
const CLOSING = String.raw`(?<![\s/])\1(?![\w/*]|\.\w)`;
const EMPHASIS = new RegExp(`\`[^\`]*\`|\\\\.|${OPENING}${EMPHASISED}${CLOSING}`, "g");

/** Each emphasis mark costs a search for its closing mark, so a line with more marks than this is left as it is. */
const MAX_MARKS = 32;

function withoutEmphasis(line: string): string {
	if ((line.match(/(?<![\w\\*~])[*_~]/g)?.length ?? 0) > MAX_MARKS) return line;
	return line.replace(EMPHASIS, (whole, _marks, content) => (content ? withoutEmphasis(content) : whole));
}

/** Splits off what does not show at the end of a line: spaces, and a comment. */
export function splitTail(line: string): [text: string, tail: string] {
	let text = line.trimEnd();
	const comment = text.endsWith("-->") ? text.lastIndexOf("<!--") : -1;
	if (comment >= 0 && text[comment - 1] !== "\\") text = text.slice(0, comment).trimEnd();
	return [text, line.slice(text.length)];
}

/**
 * One line of Markdown as plain text. Code spans and links are kept as written, since their markup carries information.
 */
export function plainText(line: string): string {
	const text = splitTail(line)[0].trim();
	// Most lines have no markup, and a tick reads every line of the file again.
	return /[*_~\\&]/.test(text) ? unescapeText(withoutEmphasis(text)) : text;
}

const entities = (text: string): string => text.replace(/./gsu, (character) => `&#${character.codePointAt(0)};`);

const MARKUP = /[\\`*~[\]<|$]|&(?=#?\w+;)|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[-+#>=:]|(?<=^\d+)[.)]|#$/u;
const CODE = /(?<!`)`[^`]+`(?!`)/u;
const LINK = /(?<!!)\[[^[\]\\<*]+\]\((?:https?:)?[^\s:()<\\]+\)/u;
const URL = /https?:\/\/[^\s<>*`[\]\\]+/u;
const MARKUP_OR_SPAN = new RegExp(`(${CODE.source}|${LINK.source}|${URL.source})|${MARKUP.source}`, "gu");

const withEntities = (text: string): string =>
	text
		// We read `\[ \]` as a box, because some formatters write one that way. So text that looks like it needs an entity.
		.replace(/^\\\[(?=\s*.?\s*\\\])/u, entities("["))
		.replace(/^[\s•［]|\s$|[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffd]/gu, entities);

/** Text as one line of Markdown that `plainText` reads back exactly, and that has no markup of its own. */
export const escapeText = (text: string): string => withEntities(text.replace(new RegExp(MARKUP, "gu"), "\\$&"));

/** Like `escapeText`, except that code spans, links and URLs are left working. */
export function escapeProse(text: string): string {
	const escaped = withEntities(text.replace(MARKUP_OR_SPAN, (mark, span) => span ?? `\\${mark}`));
	return plainText(escaped) === text && unescapeText(escaped) === text ? escaped : escapeText(text);
}
