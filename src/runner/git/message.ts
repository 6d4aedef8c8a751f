import type { Repository } from "./git.ts";

export interface CommitMessage {
	text: string;
	/** The end of `text` that git reads as trailers, such as `Signed-off-by: …`. */
	trailers: string;
}

/** Such a title only points at another commit, and a linter may find it too long. */
const AUTOSQUASH_TITLE = /^(?:fixup|squash|amend)! .*/;

/** One message for several commits. The trailers go last, since git reads them only in the last paragraph. */
export function joinMessages(messages: CommitMessage[]): string {
	const bodies = messages.map(({ text, trailers }) => {
		const end = trailers.trim() ? text.lastIndexOf(trailers.trim()) : -1;
		return (end < 0 ? text : text.slice(0, end)).replace(AUTOSQUASH_TITLE, "").trim();
	});
	const trailers = new Set(messages.flatMap(({ trailers }) => trailers.trim().split(/\n(?!\s)/)));
	const paragraphs = [...new Set(bodies)].filter(Boolean);
	return paragraphs.length > 0 ? [...paragraphs, [...trailers].filter(Boolean).join("\n")].join("\n\n").trim() : "";
}

/** How the repository words its commits. */
export const recentTitles = ({ gitList }: Repository, count: number): Promise<string[]> =>
	gitList(["log", "-z", "--no-merges", `--max-count=${count}`, "--format=%s"]);
