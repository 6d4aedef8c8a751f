import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

type Model = NonNullable<ExtensionContext["model"]>;

const CLAUDE = /claude|opus|sonnet|haiku|fable/i;
/** Up to version 4.6, a thinking block is not tied to the input before it. */
const OLDER_CLAUDE = /claude-(?:instant|v?[23])|(?:opus|sonnet|haiku)[- ]4(?:[-.][0-6])?(?!\d|[-.]\d\d?(?!\d))/i;

/** The versions for which Pi's Bedrock adapter asks, as its `supportsThinkingBlockBinding` lists them. */
const BEDROCK_ASKS = /opus-4-[78]|(?:opus|sonnet|haiku|fable)-5/i;
/** A Bedrock id such as `amazon.nova-pro`. The id of a profile of one's own need not say which model it is. */
const NAMES_VENDOR = /[a-z\d]\.[a-z]/;
/** The ids of services that choose a model for each request. */
const ROUTER = /^openrouter\/|^@preset\/|(?:^|[/-])(?:auto|router)(?:$|[:/-])/i;
const VIRTUAL_MODEL_API = "pi-virtual";

function isInGovCloud({ id, baseUrl }: Model): boolean {
	const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
	return /us-gov/i.test([id, baseUrl, AWS_REGION, AWS_DEFAULT_REGION].join(" "));
}

/**
 * Claude's newest models tie each thinking block to the input before it. Once that input has been edited they reject
 * every request of the session, unless it asks them to drop such blocks. Pi asks only on some routes. An edit
 * has to be safe for any model that may answer next.
 */
export function acceptsContextEdits(model: Model): boolean {
	const { api, id, name, compat } = model;
	const names = `${id} ${name}`;
	if (api === VIRTUAL_MODEL_API || ROUTER.test(id)) return false;
	if (OLDER_CLAUDE.test(names)) return true;
	// Whatever it is called, a model behind Anthropic's protocol may be Claude.
	if (api === "anthropic-messages")
		return !!compat && "supportsMidConvoEffort" in compat && compat.supportsMidConvoEffort === true;
	if (api !== "bedrock-converse-stream") return !CLAUDE.test(names);
	if (BEDROCK_ASKS.test(names.replace(/[\s_.:]+/g, "-"))) return !isInGovCloud(model);
	return NAMES_VENDOR.test(id) && !CLAUDE.test(names);
}
