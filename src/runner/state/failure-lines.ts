const NAMES_FAILURE = /[✖✗●]|\bnot ok\b|\b(fail(ed|ure|ing)?|error|panicked)\b|[a-z](error|exception)\b/i;
/** A stack frame, a test that passed, a count, or a title above the failures. */
const ONLY_MENTIONS_IT = /^\s*(at |[✔✓ℹ#>]|ok\b)|\b0 (fail|error)|failing tests:/i;

/** The lines of a command's output that name what failed, each once. */
export function failureLinesIn(output: string): string[] {
	const lines = output.split("\n").filter((line) => NAMES_FAILURE.test(line) && !ONLY_MENTIONS_IT.test(line));
	return [...new Set(lines.map((line) => line.trim()))];
}
