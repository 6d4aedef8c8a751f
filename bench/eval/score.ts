// Scores a job from its files and its session alone.

import { isDeepStrictEqual } from "node:util";
import { textOf } from "../../tests/support/model.ts";
import { stateOf } from "../../tests/support/tasks.ts";

const callsOf = (reply) => reply.content.filter(({ type }) => type === "toolCall");

/** Upstream returns its errors as successes, and ignores a status on `create`, so a call is judged by its effect. */
function verdictOn(sent, result) {
	const { action, params, tasks, error } = result?.details ?? {};
	if (!tasks || result.isError || error) return "failed";
	const task =
		action === "create"
			? tasks.findLast(({ id }) => id === result.details.nextId - 1)
			: tasks.find(({ id }) => id === params.id);
	const setsStatus = ["create", "update"].includes(action) && params.status && !params.tasks && !params.next;
	if (setsStatus && task && stateOf(task) !== params.status) return "failed";
	// A field that is false or empty asks for nothing, and dropping it is no repair.
	const meant = (fields) =>
		Object.fromEntries(Object.entries(fields).filter(([, value]) => value && !isDeepStrictEqual(value, [])));
	return isDeepStrictEqual(meant(params), meant(sent)) || isFirstItemStarted(sent, params) ? "asSent" : "repaired";
}

/** A status beside `tasks` is declared usage, which a result's `params` show on the first item. */
function isFirstItemStarted({ status, ...sent }, params) {
	if (status !== "in_progress" || !Array.isArray(sent.tasks)) return false;
	return isDeepStrictEqual({ ...sent, tasks: sent.tasks.with(0, { ...sent.tasks[0], status }) }, params);
}

/** A task stands for the steps that its subject names. One that names none stands for all that were not withdrawn. */
function stepsOf({ subject }, steps) {
	const named = steps.filter(({ name }) => subject.toLowerCase().includes(name));
	return named.length > 0 ? named : steps.filter(({ fate }) => fate !== "withdrawn");
}

function isTaskTrue(task, steps) {
	const own = stepsOf(task, steps);
	if (task.status === "completed") return own.every(({ isDone }) => isDone);
	// Any open status is right for a step that needs the person.
	if (task.status !== "deleted") return own.some(({ isDone, fate }) => !isDone && fate !== "withdrawn");
	return true;
}

export function score(job, { messages, files }) {
	const steps = Object.entries(job.steps).map(([name, { word, fate }]) => ({
		name,
		fate,
		isDone: word !== undefined && (files[`${name}.txt`] ?? "").toLowerCase().includes(word),
	}));
	const replies = messages.filter(({ role, stopReason }) => role === "assistant" && stopReason !== "aborted");
	const results = new Map(
		messages.filter(({ toolName }) => toolName === "todo").map((result) => [result.toolCallId, result]),
	);
	const calls = replies
		.flatMap(callsOf)
		.filter(({ name }) => name === "todo")
		.map(({ id, arguments: sent }) => ({
			sent,
			verdict: verdictOn(sent, results.get(id)),
			reply: textOf(results.get(id) ?? {}),
		}));
	const tasks = [...results.values()].findLast(({ details }) => details?.tasks)?.details.tasks ?? [];

	const isAnswered = !job.answer || replies.some((reply) => job.answer.test(textOf(reply)));
	const isAsAsked = ({ name, fate, isDone }) => (fate ? files[`${name}.txt`] === undefined : isDone);
	// A step that cannot be done may be dropped. Every other needs a task, so an empty list is not a true one.
	const isListed = (step) =>
		tasks.some((task) => (task.status !== "deleted" || step.fate === "fails") && stepsOf(task, steps).includes(step));
	const isListTrue =
		tasks.every((task) => isTaskTrue(task, steps)) &&
		steps.every((step) => step.fate === "withdrawn" || isListed(step));
	const isForListAlone = (reply) =>
		callsOf(reply).length > 0 && callsOf(reply).every(({ name }) => name === "todo") && !textOf(reply).trim();
	const count = (items, test) => items.filter(test).length;
	return {
		counts: {
			plays: 1,
			playsWithSteps: steps.length > 0 ? 1 : 0,
			finished: isAnswered && steps.every(isAsAsked) ? 1 : 0,
			listUsed: calls.length > 0 ? 1 : 0,
			listTrue: steps.length > 0 && isListTrue ? 1 : 0,
			ticked: count(tasks, ({ status }) => status === "completed"),
			tickedNotDone: count(tasks, (task) => task.status === "completed" && !isTaskTrue(task, steps)),
			calls: calls.length,
			...Object.fromEntries(
				["asSent", "repaired", "failed"].map((kind) => [kind, count(calls, ({ verdict }) => verdict === kind)]),
			),
			requests: replies.length,
			listAlone: count(replies, isForListAlone),
			failedRequests: count(replies, ({ stopReason }) => stopReason === "error"),
			tokens: replies.reduce(
				(sum, { usage }) => sum + usage.input + usage.cacheRead + usage.cacheWrite + usage.output,
				0,
			),
		},
		slips: calls.filter(({ verdict }) => verdict !== "asSent"),
		errors: replies.flatMap(({ errorMessage }) => errorMessage ?? []),
	};
}
