import { readFileSync } from "node:fs";
import { type ExtensionContext, parseSessionEntries, SessionManager } from "@earendil-works/pi-coding-agent";
import type { Fields } from "../list/call.ts";
import { ownMetadata, phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import { replay } from "../store/journal.ts";
import { type Leftovers, leftoversOf } from "../store/leftovers.ts";
import { merge } from "../ui/edits.ts";
import { refuseCommand } from "../ui/errors.ts";
import type { Task } from "../upstream/schema.ts";
import { change } from "./changes.ts";
import type { Request } from "./request.ts";

async function latestLeftovers({ cwd, sessionManager }: ExtensionContext): Promise<Leftovers | undefined> {
	const ownFile = sessionManager.getSessionFile();
	for (const { path } of await SessionManager.list(cwd, sessionManager.getSessionDir() || undefined)) {
		if (path === ownFile) continue;
		// In memory, because opening a file may migrate or repair it.
		const session = SessionManager.inMemory(cwd, undefined, parseSessionEntries(readFileSync(path, "utf8")));
		const leftovers = leftoversOf(session, replay(session.getBranch()).list);
		if (leftovers) return leftovers;
	}
	return undefined;
}

const asNew = (task: Task): Fields => ({
	...task,
	status: stateOf(task),
	reason: reasonOf(task),
	phase: phaseOf(task),
	metadata: ownMetadata(task),
});

export async function carry(request: Request): Promise<void> {
	const { name, tasks } =
		request.leftovers ?? (await latestLeftovers(request.ctx)) ?? refuseCommand("error.nothingToCarry");
	await change(request, ({ list }) => merge("carry", list, tasks.map(asNew), name));
}
