import { GitError, openRepository } from "./git.ts";

/** Whether git had this text of a file already, in a commit or in the index. */
export type IsOldText = (text: string) => Promise<boolean>;

function onGitError<T>(answer: T): (error: unknown) => T {
	return (error) => {
		if (!(error instanceof GitError)) throw error;
		return answer;
	};
}

async function noteOldTexts(cwd: string, file: string): Promise<IsOldText | undefined> {
	const { git, pathOf } = await openRepository(cwd);
	const path = await pathOf(file);
	if (!path) return undefined;
	const pathspec = `:(literal)${path}`;
	const [tips, staged] = await Promise.all([
		git(["rev-parse", "HEAD", "--branches", "--remotes"]),
		git(["ls-files", "--stage", "--", pathspec]),
	]);
	return async (text) => {
		const blob = await git(["hash-object", "--stdin", "--path", path], { input: text });
		if (staged.includes(blob)) return true;
		const search = ["log", "-1", "-m", "--full-history", "--format=%H", `--find-object=${blob}`, "--stdin"];
		return (await git([...search, "--", pathspec], { input: `${tips}\n` })) !== "";
	};
}

/**
 * Takes note of what git holds before a command, since a text that the command itself commits is a new one. Outside a
 * repository no text is old.
 */
export async function oldTextsOf(cwd: string, file: string): Promise<IsOldText> {
	const isOld = await noteOldTexts(cwd, file).catch(onGitError(undefined));
	return async (text) => (await isOld?.(text).catch(onGitError(false))) ?? false;
}
