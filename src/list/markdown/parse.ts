import { Marked, type Token } from "@earendil-works/pi-tui";
import type { Fields } from "../call.ts";
import { checkLimit } from "../limits.ts";
import type { State } from "../marks.ts";
import { isVisibleText } from "../tasks.ts";
import { BLOCK_END, BLOCK_START, LONGEST_RUN, STATE_LABELS } from "./format.ts";
import { plainText, unescapeText } from "./inline.ts";

const BULLET = String.raw`(?:[-*+•]|\d{1,9}[.)])`;
/** A box at the start of a line. The bullet is for lines that Markdown itself would not take for an item. */
const BOX = new RegExp(String.raw`^\s*(?:${BULLET}\s*)?\\?[[［]\s{0,2}(?:([x✓✔/!-])\s{0,2})?\\?[\]］](?!\()`, "iu");
const BULLETED = new RegExp(String.raw`^[ \t]*${BULLET}[ \t]`, "mu");
const BOX_STATES: Record<string, State> = { "": "pending", "/": "in_progress", "-": "deleted", "!": "waiting" };
const STATE_LABEL = new RegExp(
	String.raw` \*\((${Object.values(STATE_LABELS).join("|")})(?:: ((?:[^*\\]|\\.)*))?\)\*$`,
);
const FRONT_MATTER = /^---\n[\w-]+:.*\n(?:.*\n)*?---\n/;
/** The indent, bullets and quote marks ahead of an item's text. */
const NESTING = new RegExp(String.raw`^(?:[ \t]*(?:>|${BULLET}[ \t])){1,200}`, "u");
/** Pasted and CJK text has wide spaces where Markdown wants plain ones. */
const MARGIN = new RegExp(String.raw`^[ \t\u00a0\u3000]*(?:${BULLET}[ \t\u00a0\u3000]+)?`, "gmu");
const TITLE = /^(to-? ?dos?|tasks?)( list)?$/i;

export interface Checklist {
	items: Fields[];
	/** Items that repeat another, and bullets beside boxes, which are taken for prose. */
	skipped: number;
}

/** A line that may be a task, with the lines under it. */
interface Found {
	line: string;
	body: string[];
	phase?: string;
	parent?: Found;
	isExported: boolean;
}

export const looksLikeChecklist = (text: string): boolean =>
	text.trim().includes("\n") ? BULLETED.test(text) || text.split("\n").some((line) => BOX.test(line)) : BOX.test(text);

/** Stricter: `[!] Urgent`, or a sentence with bullets under it, is one task. */
export function looksLikePastedList(text: string): boolean {
	const [first, ...rest] = text.trim().split("\n");
	if (rest.length === 0) return BULLETED.test(first) && BOX.test(first);
	return (
		BULLETED.test(first) ||
		(first.startsWith("#") && BULLETED.test(text)) ||
		[first, ...rest].some((line) => BOX.test(line))
	);
}

function findItems(tokens: Token[]): Found[] {
	const found: Found[] = [];
	let phase: string | undefined;
	let isExported = false;

	function add(line: string, parent: Found | undefined): Found {
		const item = { line, body: [], phase, parent, isExported };
		found.push(item);
		return item;
	}

	function readLines(lines: string[], parent: Found | undefined): void {
		let owner = parent;
		for (const line of lines) {
			if (BOX.test(line)) owner = add(line, parent);
			else owner?.body.push(line);
		}
	}

	function readItem([first, ...rest]: Token[], bullet: string, parent: Found | undefined): void {
		if (!first) return;
		if (first.type === "list" || first.type === "code") {
			readBlocks([first, ...rest], parent);
			return;
		}
		const [line, ...more] = first.raw.trimEnd().split("\n");
		const isDetail = parent && !BOX.test(line);
		if (isDetail) parent.body.push(`${bullet} ${line}`);
		const item = isDetail ? parent : add(line, parent);
		readLines(more, item);
		readBlocks(rest, item);
	}

	function readBlocks(blocks: Token[], parent?: Found): void {
		for (const block of blocks) {
			const raw = block.raw.trimEnd();
			if (block.type === "list") {
				for (const item of block.items) readItem(item.tokens, item.raw.trimStart().split(/\s/, 1)[0], parent);
			} else if (block.type === "blockquote") readBlocks(block.tokens ?? [], parent);
			else if (block.type === "code") parent?.body.push(escapeCode(raw));
			else if (block.type === "space") parent?.body.push("");
			else if (block.type === "html" && (raw === BLOCK_START || raw === BLOCK_END)) {
				isExported = raw === BLOCK_START;
				phase = undefined;
			} else if (block.type === "heading" && !parent && !raw.split("\n").some((line) => BOX.test(line))) {
				const heading = plainText(block.text);
				phase = block.depth === 1 && TITLE.test(heading) ? undefined : heading;
			} else if (block.type === "hr" && !parent) phase = undefined;
			else if (!raw.trimStart().startsWith("<!--")) readLines(raw.split("\n"), parent);
		}
	}

	readBlocks(tokens);
	return found;
}

/** A code block under a task is part of its description, to the letter. */
const escapeCode = (code: string): string => code.replace(/[\\*_~<&`[]|^ /gm, (mark) => `&#${mark.charCodeAt(0)};`);

function toFields({ line, body, phase }: Found): Fields {
	const [box = "", mark = ""] = BOX.exec(line) ?? [];
	const text = line.slice(box.length).trim();
	const [suffix = "", label, reason] = STATE_LABEL.exec(text) ?? [];
	const labelled = Object.entries(STATE_LABELS).find(([, name]) => name === label)?.[0] as State | undefined;
	const boxed = BOX_STATES[mark] ?? "completed";
	// A person may have ticked or unticked an exported task since, and then the box is right.
	const status = labelled && boxed === (labelled === "deleted" ? "completed" : "pending") ? labelled : boxed;
	const title = text.slice(0, text.length - suffix.length);
	const description = body
		.join("\n")
		.trim()
		.split("\n")
		.map((text) => unescapeText(text.trim()))
		.join("\n");
	return {
		subject: plainText(label === STATE_LABELS.deleted ? title.replace(/^~~(.*)~~$/, "$1") : title),
		status,
		...(reason && status === labelled && { reason: plainText(reason) }),
		...(description && { description }),
		...(phase && { phase }),
	};
}

/** An export is exact and the newer copy, so only what stands outside it can be a repeat. */
function withoutRepeats(found: Found[]): Fields[] {
	const seen = new Set<string>();
	const distinct = found.filter(({ line, body, phase, parent, isExported }) => {
		const key = JSON.stringify([line.replace(BOX, "").trim(), body.join("").trim(), phase, parent?.line]);
		return isExported || (!seen.has(key) && seen.add(key));
	});
	const { true: inBlock = [], false: outside = [] } = Object.groupBy(distinct, ({ isExported }) => `${isExported}`);
	checkLimit("tasks", Math.max(inBlock.length, outside.length));
	const items = distinct.map(toFields);
	const exported = new Set(items.filter((_, index) => distinct[index].isExported).map(({ subject }) => subject));
	return items.filter(
		({ subject = "" }, index) => isVisibleText(subject) && (distinct[index].isExported || !exported.has(subject)),
	);
}

/** The lexer rereads a text for each level of nesting, and a paragraph for each of its lines. */
function withinLexersReach(markdown: string): string {
	const lines = markdown.split("\n");
	let run = 0;
	for (const [index, line] of lines.entries()) {
		const [margin = ""] = NESTING.exec(line) ?? [];
		checkLimit("nesting", margin.length);
		run = !line.trim() || /^ {0,3}[-*+\d]/.test(margin) ? 0 : run + 1;
		if (run < LONGEST_RUN) continue;
		lines[index] += "\n";
		run = 0;
	}
	return lines.join("\n");
}

/** The tasks in a Markdown text: its boxes or, if it has none, its outermost bullets. */
export function parseChecklist(text: string): Checklist {
	const markdown = text
		.replace(/\r\n?/g, "\n")
		.replace(FRONT_MATTER, "")
		.replace(MARGIN, (margin) => margin.replace(/[\u00a0\u3000]/g, " "));
	// Without GitHub's extensions the lexer leaves every box to us.
	const marked = new Marked({ gfm: false });
	const found = findItems(new marked.Lexer(marked.defaults).blockTokens(withinLexersReach(markdown)));
	const boxes = found.filter(({ line }) => BOX.test(line));
	const items = withoutRepeats(boxes.length > 0 ? boxes : found);
	return { items, skipped: found.length - items.length };
}
