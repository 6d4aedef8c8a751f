// What `modelModule` in `lazy-modules.ts` loads.

export { executeCall, prepareArguments } from "../model/execute.ts";
export { reminder, takeDueNote, withPromptReminder } from "../model/notes.ts";
export { isDirect } from "../model/other-writers.ts";
export { afterResult } from "../store/knowledge.ts";
export { announceProgress } from "../ui/announce.ts";
