import {
	type AssistantMessage,
	fauxAssistantMessage,
	fauxProvider,
	fauxText,
	fauxToolCall,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const STEPS = [
	{ subject: "Write the greeting script", command: "echo 'echo \"Hello, $1!\"' > greet.sh" },
	{ subject: "Try it out", command: "sh greet.sh Pi" },
	{ subject: "Add a test", command: 'echo \'[ "$(sh greet.sh Pi)" = "Hello, Pi!" ] && echo passed\' > test.sh' },
	{ subject: "Run the test", command: "sh test.sh" },
];
const PAUSE_MS = process.stdout.isTTY ? 1200 : 0;
const AT_THE_PROMPT =
	"I am a scripted model, so that is all I can do. The list is yours: try `/todos`, `/todos add Write docs`, " +
	"`/todos undo` or `/todos help`. Ctrl+D quits.";

/** Each reply sends its todo call along with the real work, as the tool asks of a model. */
function script(): AssistantMessage[] {
	const plan = { action: "create", tasks: STEPS.map(({ subject }) => ({ subject })), status: "in_progress" };
	const finish = (id: number) => ({
		action: "update",
		id,
		status: "completed",
		...(id < STEPS.length && { next: id + 1 }),
	});
	const replies = [
		...STEPS.map(({ command }, index) => [
			...(index === 0 ? [fauxText("I am a scripted model: no key, no network. Here is the plan.")] : []),
			fauxToolCall("todo", index === 0 ? plan : finish(index)),
			fauxToolCall("bash", { command }),
		]),
		[fauxToolCall("todo", finish(STEPS.length))],
	];
	return replies.map((content) => fauxAssistantMessage(content, { stopReason: "toolUse" }));
}

export default function demoModel(pi: ExtensionAPI): void {
	const faux = fauxProvider({ provider: "demo", models: [{ id: "scripted" }] });
	const replies = script();
	async function nextReply(): Promise<AssistantMessage> {
		faux.appendResponses([nextReply]);
		await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
		return replies.shift() ?? fauxAssistantMessage(AT_THE_PROMPT);
	}
	faux.setResponses([nextReply]);
	pi.registerProvider(faux.provider);
}
