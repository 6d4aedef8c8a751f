import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { PI_CLI, ROOT, until } from "./sandbox.ts";

export const needsTmux = { skip: spawnSync("tmux", ["-V"]).error ? "tmux is not installed" : false };

/** Real Pi in a tmux server of its own. */
export async function startTerminal(sandbox, { columns = 100, rows = 50, command, ready = /scripted/ } = {}) {
	const env = { ...process.env, ...sandbox.env, TMUX: "" };
	const config = sandbox.write("tmux.conf", "set -g extended-keys on\nset -g remain-on-exit on\nset -g status off\n");
	const tmux = (...words) =>
		execFileSync("tmux", ["-u", "-f", config, "-S", join(sandbox.home, "tmux"), ...words], { env, encoding: "utf8" });
	const size = ["-x", String(columns), "-y", String(rows)];
	tmux("new-session", "-d", "-c", sandbox.cwd, ...size, ...(command ?? [process.execPath, PI_CLI, "-e", ROOT]));
	sandbox.onCleanup(() => tmux("kill-server"));

	const screen = () => tmux("capture-pane", "-p");
	const waitFor = (check, wanted) => until(check, () => `${wanted}\n${screen()}`);
	const terminal = {
		screen,
		tmux,
		press: (...keys) => tmux("send-keys", ...keys),
		type: (text) => tmux("send-keys", "-l", text),
		sees: (pattern) => waitFor(() => pattern.test(screen()), pattern),
		loses: (pattern) => waitFor(() => !pattern.test(screen()), `no ${pattern}`),
		/** Asks tmux, which does not always draw its "Pane is dead" line. */
		exits: () => waitFor(() => tmux("display-message", "-p", "#{pane_dead}").trim() === "1", "Pi to exit"),
		/** Pasted, so that no completion menu can be open when Enter arrives. */
		enter(text) {
			tmux("set-buffer", text);
			tmux("paste-buffer", "-p");
			terminal.press("Enter");
		},
	};
	await terminal.sees(ready);
	return terminal;
}
