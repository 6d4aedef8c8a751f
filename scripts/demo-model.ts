import {
	type AssistantMessage,
	fauxAssistantMessage,
	fauxProvider,
	fauxText,
	fauxToolCall,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const STEPS = [
	{ subject: "Write the greeting script", phase: "Build", command: "echo 'echo \"Hello, $1!\"' > greet.sh" },
	{ subject: "Try it out", phase: "Build", command: "sh greet.sh Pi" },
	{
		subject: "Add a test",
		phase: "Check",
		command: 'echo \'[ "$(sh greet.sh Pi)" = "Hello, Pi!" ] && echo passed\' > test.sh',
	},
	{ subject: "Run the test", phase: "Check", command: "sh test.sh" },
];
const PUBLISH = {
	subject: "Publish",
	phase: "Release",
	description: "Tag v1.0 and upload greet.sh.",
	owner: "maintainer",
	status: "waiting",
	reason: "owner must approve",
};
const PAUSE_MS = process.stdout.isTTY ? 1200 : 0;
const ANSWER =
	"The script works, and publishing waits for you. I am scripted, so that is all I can do. The list is yours: " +
	"press `alt+l` or type `/todos board` to open the board. Ctrl+D quits.";

/** Each reply sends its todo call along with the real work, and the last one with the answer. */
function script(): AssistantMessage[] {
	const tasks = [...STEPS.map(({ subject, phase }) => ({ subject, phase })), PUBLISH];
	const finish = (id: number) => ({ action: "update", id, status: "completed" });
	const replies = [
		...STEPS.map(({ command }, index) => [
			...(index === 0 ? [fauxText("I am a scripted model: no key, no network. Here is the plan.")] : []),
			fauxToolCall(
				"todo",
				index === 0 ? { action: "create", tasks, status: "in_progress" } : { ...finish(index), next: index + 1 },
			),
			fauxToolCall("bash", { command }),
		]),
		[fauxText(ANSWER), fauxToolCall("todo", { ...finish(STEPS.length), end: true })],
	];
	return replies.map((content) => fauxAssistantMessage(content, { stopReason: "toolUse" }));
}

export default function demoModel(pi: ExtensionAPI): void {
	const faux = fauxProvider({ provider: "demo", models: [{ id: "scripted" }] });
	const replies = script();
	async function nextReply(): Promise<AssistantMessage> {
		faux.appendResponses([nextReply]);
		await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
		return replies.shift() ?? fauxAssistantMessage("My script has ended. Try `/todos board` or `/todos help`.");
	}
	faux.setResponses([nextReply]);
	pi.registerProvider(faux.provider);
}
