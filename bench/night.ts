import { playBadNight } from "../tests/runner/support/bad-night.ts";

export async function badNight() {
	const cleanups = [];
	try {
		const { project, code } = await playBadNight({ after: (cleanup) => cleanups.push(cleanup) });
		return {
			finished: project.read().split("[x]").length - 1,
			requests: project.requests.length,
			exitCode: code,
			stashes: project.git("stash", "list").split("\n").filter(Boolean).length,
		};
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}
