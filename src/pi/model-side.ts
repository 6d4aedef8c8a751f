// What `modelModule` in `lazy-modules.ts` loads.
export { createCompleter } from "../completion/completer.ts";
export { executeCall, prepareArguments } from "../model/execute.ts";
export { reminder, takeDueNote } from "../model/notes.ts";
export { isDirect } from "../model/other-writers.ts";
export { afterResult } from "../store/knowledge.ts";
export { announceProgress } from "../ui/announce.ts";
export { notify } from "../ui/notify.ts";
