import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./src/commands/register.ts";
import { readConfig } from "./src/config.ts";
import { createLazySession } from "./src/session/lazy-session.ts";
import { followLifecycle } from "./src/session/lifecycle.ts";
import { registerTool } from "./src/tool/register.ts";

/** Pi calls this once for each session, so what is created here belongs to that session alone. */
export default function rpivTodoLean(pi: ExtensionAPI): void {
	const config = readConfig();
	const session = createLazySession(pi, config);
	registerTool(pi, session, config);
	registerCommands(pi, session, config);
	followLifecycle(pi, session, config);
}
