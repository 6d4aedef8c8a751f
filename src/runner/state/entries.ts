export const TERMS_ENTRY = "rpiv-todo-run-state";
export const REVERT_ENTRY = "rpiv-todo-reverted-file";
export const WORK_ENTRY = "rpiv-todo-work";
/** A report that was shown again in the terminal, which keeps it in the transcript. */
export const REPORT_ENTRY = "rpiv-todo-report";
