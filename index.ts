import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { deliverNotes } from "./src/pi/deliver-notes.ts";
import { answerCalls } from "./src/pi/event-bus.ts";
import { followLifecycle } from "./src/pi/lifecycle.ts";
import { createSession } from "./src/pi/session.ts";
import { registerTodos } from "./src/pi/todos.ts";
import { registerTool } from "./src/pi/tool.ts";
import { addRunner } from "./src/runner/index.ts";
import { readConfig } from "./src/settings/config-file.ts";

/** Pi calls this once for each session, so what is created here belongs to that session alone. */
export default function rpivTodoLean(pi: ExtensionAPI): void {
	const config = readConfig();
	const session = createSession(pi, config);
	answerCalls(pi, session);
	registerTool(pi, session, config);
	registerTodos(pi, session, config);
	followLifecycle(pi, session, config);
	addRunner(pi, session, config);
	deliverNotes(pi, session, config);
}
