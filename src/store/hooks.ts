import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { List } from "../list/types.ts";

/** What the store asks of a feature that extends the list. */
export interface StoreHooks {
	/** Called before each request and command. The journal's `history` has all there is to read, however late. */
	catchUp?(ctx: ExtensionContext): Promise<void>;
	/** Which tasks the model is to work on. Undefined leaves that to the list. */
	offer?(list: List): Offer | undefined;
}

export interface Offer {
	offered: ReadonlySet<number>;
	/** The tasks whose wait only the person may end, and those nested in them. */
	held: ReadonlySet<number>;
	/** The completed tasks that the model may make wait after all. */
	reopenable: ReadonlySet<number>;
}
