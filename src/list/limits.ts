const LINE = 2000;
export const LIMITS = {
	tasks: 1000,
	blockers: 5000,
	list: 1024 * 1024,
	subject: LINE,
	activeForm: LINE,
	owner: LINE,
	reason: LINE,
	phase: LINE,
	check: LINE,
	description: 16 * 1024,
	metadata: 16 * 1024,
	depth: 16,
	/** Columns ahead of a Markdown item's text. */
	nesting: 100,
	/** Tasks in a Markdown file. A linked one need not fit in the list. */
	boxes: 5000,
};
export type LimitName = keyof typeof LIMITS;
