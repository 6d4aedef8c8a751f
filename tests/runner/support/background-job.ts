/**
 * An extension that starts and ends jobs with the events and the message that pi-subagents sends. A slow test holds the
 * real package to the same behaviour.
 */
export function backgroundJobs() {
	let pi;
	const tell = (content) =>
		pi.sendMessage({ customType: "subagent-notify", content, display: true }, { triggerTurn: true });
	return {
		extension(api) {
			pi = api;
		},
		start: (id = "job") => pi.events.emit("subagent:async-started", { id, agent: "worker" }),
		ask() {
			tell("Which port?");
			pi.events.emit("pi-intercom:detach-request", {});
		},
		complete(runId = "job") {
			tell("The job is done");
			pi.events.emit("subagent:async-complete", { runId, triggerTurn: true });
		},
	};
}
