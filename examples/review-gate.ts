// Adds a review task once every other task is finished. Load it beside rpiv-todo-lean: pi -e examples/review-gate.ts
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { CallEvent, ChangedEvent } from "rpiv-todo-lean/host";

const REVIEW = "Review the diff";

export default function reviewGate(pi: ExtensionAPI): void {
	pi.events.on("rpiv-todo:changed", (event) => {
		const { sessionId, tasks } = event as ChangedEvent;
		const isFinished = tasks.length > 0 && tasks.every(({ status }) => status === "completed" || status === "deleted");
		if (!isFinished || tasks.at(-1)?.subject === REVIEW) return;
		pi.events.emit("rpiv-todo:call", {
			sessionId,
			args: { action: "create", subject: REVIEW },
			reply: ({ error }) => error && console.error(error),
		} satisfies CallEvent);
	});
}
