export const TERMS_ENTRY = "rpiv-todo-run-state";
export const REVERT_ENTRY = "rpiv-todo-reverted-file";
export const WORK_ENTRY = "rpiv-todo-work";
/** A report that was shown again in the terminal, which keeps it in the transcript. */
export const REPORT_ENTRY = "rpiv-todo-report";

/** The data of a `rpiv-todo-reverted-file` entry. One with no data says that the file has its text back. */
export interface Revert {
	path: string;
	/** What the linked file said before the model's git command. */
	text: string;
	/** What it said afterwards. Undefined if the command deleted it. */
	revertedTo?: string;
}
