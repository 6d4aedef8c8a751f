import type { TaskAction } from "../../host.ts";
import { cutBelow, isRecord, sameJson } from "../../json.ts";
import { LIMITS } from "../../list/limits.ts";
import { Refusal } from "../../list/refusal.ts";
import { ACTIONS } from "../../upstream/schema.ts";
import { sentAs } from "./fields.ts";
import { type RepairedCall, repair } from "./repair.ts";
import { actionNamed } from "./vocabulary.ts";

/** The action to report for a call that could not be read. */
export function actionSent(args: unknown): TaskAction {
	const named = isRecord(args) ? actionNamed(sentAs(args, "action")) : undefined;
	return ACTIONS.find((action) => action === named) ?? "list";
}

/**
 * Returns arguments that always pass Pi's validation, because Pi's own error is long and gives hosts no list. The
 * original arguments are passed along as `sent`, since only `execute` has the list that is needed to judge them.
 */
export function prepare(args: unknown): object {
	try {
		const { call } = repair(args);
		return sameJson(call, args) ? call : { ...call, sent: args };
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		// What is left is still past the limit.
		return { action: actionSent(args), sent: cutBelow(args, 2 * LIMITS.depth) };
	}
}

/** Reads the result of `prepare`. If another extension has changed the arguments since, its version is used. */
export function readPrepared(prepared: unknown): RepairedCall {
	if (!isRecord(prepared) || !("sent" in prepared)) return repair(prepared);
	const { sent, ...shown } = prepared;
	const repaired = repair(sent);
	return sameJson(repaired.call, shown) ? repaired : repair(shown);
}

export const argumentsSent = (prepared: unknown): unknown =>
	isRecord(prepared) && "sent" in prepared ? prepared.sent : prepared;

export const holdsBatch = (sent: unknown): boolean =>
	isRecord(sent) && (sentAs(sent, "tasks") ?? sentAs(sent, "todos")) !== undefined;
