import { type StringKey, translate } from "./languages.ts";

/**
 * A problem that the person can fix, such as a mistyped command or an unreadable file. The message is in their
 * language.
 */
export class UserError extends Error {
	constructor(key: StringKey, values?: Record<string, string | number>) {
		super(translate(key, values));
	}
}

export function refuseCommand(key: StringKey, values?: Record<string, string | number>): never {
	throw new UserError(key, values);
}
