import { setTimeout as sleep } from "node:timers/promises";

/** Each pause is longer than the last by this much, or by a tenth of a short `--wait`. */
const PAUSE_STEP_MS = 60_000;

/** Pi gives only the error's text. It starts with the status, or has it in brackets. Google refuses a key with a 400. */
const KEY_REFUSED = /^401\b|^\D*\(401\)|"(?:code|status)": ?401\b|authentication_error|invalid_api_key|API_KEY_INVALID/;
const KEY_MISSING = /^No API key|Provider is not configured|API key auth failed for provider/;
/** Not `OAuth refresh failed` alone, since a passing network error begins with those words too. */
const LOGIN_REVOKED = /OAuth refresh failed.*invalid_grant|sign in again/is;

/** No wait mends a refused key or login. Any other error may be a usage limit, whatever its status. */
export const isKeyRefused = (error: string): boolean =>
	[KEY_REFUSED, KEY_MISSING, LOGIN_REVOKED].some((words) => words.test(error));

/** `--wait`: tries a request again that Pi has given up on, as it does at a usage limit. */
export interface Retries {
	onSuccess(): void;
	/** Plans a pause after a failure, and gives its length in ms. Undefined once there is to be no further try. */
	planPause(waitMinutes: number | undefined): number | undefined;
	/** Sleeps through the planned pause, for at most `maxMs` and until the signal aborts. False if none was planned. */
	pause(maxMs: number, signal?: AbortSignal): Promise<boolean>;
	/** Ends a pause that is under way or planned. */
	wake(): void;
}

export function createRetries(): Retries {
	/** Set from the first failure until a request succeeds. */
	let outage: { pauses: number; deadline: number; isLastTry: boolean } | undefined;
	let plannedMs: number | undefined;
	let alarm = new AbortController();

	return {
		onSuccess() {
			outage = undefined;
		},
		planPause(waitMinutes = 0) {
			const waitMs = waitMinutes * 60_000;
			outage ??= { pauses: 0, deadline: Date.now() + waitMs, isLastTry: false };
			const msLeft = outage.deadline - Date.now();
			if (outage.isLastTry || waitMs === 0) return undefined;
			const fullMs = ++outage.pauses * Math.min(PAUSE_STEP_MS, waitMs / 10);
			outage.isLastTry = fullMs >= msLeft;
			plannedMs = Math.max(0, Math.min(fullMs, msLeft));
			alarm = new AbortController();
			return plannedMs;
		},
		wake: () => alarm.abort(),
		async pause(maxMs, signal) {
			if (plannedMs === undefined) return false;
			const ms = Math.max(0, Math.min(plannedMs, maxMs));
			plannedMs = undefined;
			// It rejects only when aborted. Timers may fire a moment early, hence the extra millisecond.
			await sleep(Math.ceil(ms) + 1, undefined, {
				signal: AbortSignal.any([alarm.signal, signal ?? alarm.signal]),
			}).catch(() => {});
			return true;
		},
	};
}
