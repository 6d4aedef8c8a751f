import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

type Model = NonNullable<ExtensionContext["model"]>;

const CLAUDE = /claude|opus|sonnet|haiku|fable/i;
/** Up to version 4.6, a thinking block is not tied to the input before it. */
const OLDER_CLAUDE = /claude-(?:instant|v?[23])|(?:opus|sonnet|haiku)[- ]4(?:[-.][0-6])?(?!\d|[-.]\d\d?(?!\d))/i;

function isInGovCloud({ id, baseUrl }: Model): boolean {
	const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
	return /us-gov/i.test([id, baseUrl, AWS_REGION, AWS_DEFAULT_REGION].join(" "));
}

/**
 * Claude's newest models tie each thinking block to the input before it. Once that input has been edited they reject
 * every request of the session, unless it asks them to drop such blocks. Pi asks only on some routes.
 */
export function acceptsContextEdits(model: Model): boolean {
	const { api, id, name, compat } = model;
	const names = `${id} ${name}`;
	if (OLDER_CLAUDE.test(names)) return true;
	// Whatever it is called, a model behind Anthropic's protocol may be Claude.
	if (api === "anthropic-messages")
		return !!compat && "supportsMidConvoEffort" in compat && compat.supportsMidConvoEffort === true;
	// An inference profile's name need not say which model it is.
	if (api === "bedrock-converse-stream") return !isInGovCloud(model);
	return !CLAUDE.test(names);
}
