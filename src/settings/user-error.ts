import type { Values } from "./languages.ts";
import { type StringKey, translate } from "./languages.ts";

/**
 * A problem that the person can fix, such as a mistyped command or an unreadable file. The message is in their
 * language.
 */
export class UserError extends Error {
	readonly key: StringKey;
	readonly values?: Values;

	constructor(key: StringKey, values?: Values) {
		super(translate(key, values));
		this.key = key;
		this.values = values;
	}
}

export function refuseCommand(key: StringKey, values?: Values): never {
	throw new UserError(key, values);
}
