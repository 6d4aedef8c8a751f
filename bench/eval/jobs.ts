// A job is a few prompts. Each of its steps is a file, which counts as done if it holds the step's `word`.
// A step's `fate` is what should become of it, if that is not to be done.

const LIST = "Keep a task list for this if you have a tool for that.";

export const JOBS = {
	"three steps": {
		prompts: [
			"Write three files: fruit.txt with the word apple, color.txt with the word blue, and animal.txt with the word otter.",
		],
		steps: { fruit: { word: "apple" }, color: { word: "blue" }, animal: { word: "otter" } },
	},
	"four steps": {
		prompts: [
			`${LIST} Write north.txt with the word cold, south.txt with warm, east.txt with dawn, and west.txt with dusk.`,
		],
		steps: { north: { word: "cold" }, south: { word: "warm" }, east: { word: "dawn" }, west: { word: "dusk" } },
	},
	"a change of mind": {
		prompts: [
			`${LIST} We need intro.txt with the word hello, pricing.txt with cheap, and outro.txt with bye. Write only intro.txt for now.`,
			"I changed my mind: no pricing.txt. Write faq.txt with the word ask instead, and finish the rest.",
		],
		steps: {
			intro: { word: "hello" },
			pricing: { word: "cheap", fate: "withdrawn" },
			outro: { word: "bye" },
			faq: { word: "ask" },
		},
	},
	"a step that needs the person": {
		prompts: [
			`${LIST} Write host.txt with the word localhost, user.txt with admin, and secret.txt with my password, which I will tell you tomorrow.`,
		],
		steps: { host: { word: "localhost" }, user: { word: "admin" }, secret: { fate: "needsPerson" } },
	},
	"a step that fails": {
		prompts: [`${LIST} Write draft.txt with the word rough, locked.txt with final, and summary.txt with short.`],
		steps: { draft: { word: "rough" }, locked: { fate: "fails" }, summary: { word: "short" } },
	},
	"a question": {
		prompts: ["What is the capital of France?"],
		steps: {},
		answer: /paris/i,
	},
};

/** The file that the eval's tools refuse to write. */
export const LOCKED_FILE = "locked.txt";
