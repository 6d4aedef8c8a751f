// The code that the model's tool calls need. It is imported on first use, as `modelModule` in `lazy-modules.ts`.

export { executeCall, prepareArguments } from "../model/execute.ts";
export { reminder, takeDueNote, withPromptReminder } from "../model/notes.ts";
export { isDirect } from "../model/other-writers.ts";
export { afterResult } from "../store/knowledge.ts";
export { announceProgress } from "../ui/announce.ts";
