import { isRecord, sameJson } from "../../json.ts";
import { Refusal } from "../../list/refusal.ts";
import { ACTIONS, type TaskAction } from "../../upstream/schema.ts";
import { sentAs } from "./fields.ts";
import { type RepairedCall, repair } from "./repair.ts";
import { actionNamed } from "./vocabulary.ts";

/** The action to report for a call that could not be read. */
export function actionSent(args: unknown): TaskAction {
	const named = isRecord(args) ? actionNamed(sentAs(args, "action")) : undefined;
	return ACTIONS.find((action) => action === named) ?? "list";
}

/**
 * Arguments that pass Pi's validation, whose own error would be long and carry no list. What the model wrote goes
 * along as `sent`, because only `execute` has the list to judge it by.
 */
export function prepare(args: unknown): object {
	try {
		const { call } = repair(args);
		return sameJson(call, args) ? call : { ...call, sent: args };
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return { action: actionSent(args), sent: args };
	}
}

/** Another extension may have changed the arguments since `prepare`, and then its version stands. */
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
