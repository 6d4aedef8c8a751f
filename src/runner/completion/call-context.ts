import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { SideEffects } from "../../host.ts";

/** What one call of the tool lends for as long as it lasts. Only then can a command be run through Pi's `bash`. */
export interface CallContext {
	ctx: ExtensionToolContext;
	callId: string;
	signal?: AbortSignal;
	timeoutSeconds: number;
	/** Filled in as the call goes on. */
	sideEffects: SideEffects;
	/**
	 * Resolves when the other tool calls of the model's message have ended. They may be doing the very work that is to be
	 * checked.
	 */
	otherToolsEnded(): Promise<void>;
	/** The model does not see the reply to a call that a codemode script made. For such a call, this sends a message. */
	tellIfScripted(text: string): void;
	/** Shows on the call's card that a command is running, or that none is. */
	showCommand(command: string | undefined): void;
}

/** What is added to the reply to a call. */
export interface Remarks {
	lines: string[];
	hasClosingCheckFailed?: boolean;
}
