// The hooks through which a larger feature extends the list. There is one such feature, `runner/`, and the list works
// without it. Each layer declares the hooks that it calls, and this file only joins them into one type.

import type { CommandHooks } from "./commands/request.ts";
import type { FileHooks } from "./linked-file/linked-file.ts";
import type { ModelHooks } from "./model/hooks.ts";
import type { StoreHooks } from "./store/hooks.ts";
import type { UiHooks } from "./ui/hooks.ts";

export type ListExtension = StoreHooks & FileHooks & ModelHooks & UiHooks & CommandHooks;
