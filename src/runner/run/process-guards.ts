const INTERRUPTED_EXIT_CODE = 130;
/** npm passes a Ctrl+C on to its child, which has had it from the terminal already. */
const SAME_INTERRUPT_MS = 1000;

/** An exit in mid-run is no success, whatever brings it about. */
export function failOnExit(): () => void {
	function fail(): void {
		process.exitCode ||= 1;
	}
	process.on("exit", fail);
	return () => process.off("exit", fail);
}

/**
 * Print mode shuts down in good order on SIGTERM, but dies at once on Ctrl+C, with no report and with a check still
 * running. So where nobody else handles Ctrl+C, it becomes a SIGTERM.
 */
export function treatInterruptAsTermination(): (() => void) | undefined {
	// Counted, because the library for lock files listens to both signals only to remove those files.
	if (process.listenerCount("SIGTERM") <= process.listenerCount("SIGINT")) return undefined;
	let interruptedAt: number | undefined;
	function terminate(): void {
		if (interruptedAt && Date.now() - interruptedAt < SAME_INTERRUPT_MS) return;
		interruptedAt = Date.now();
		process.once("exit", () => {
			process.exitCode = INTERRUPTED_EXIT_CODE;
		});
		process.emit("SIGTERM", "SIGTERM");
	}
	process.on("SIGINT", terminate);
	// Once Pi is shutting down, the handler stays for the Ctrl+C that may follow.
	return () => interruptedAt ?? process.off("SIGINT", terminate);
}
