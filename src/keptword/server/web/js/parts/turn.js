// One turn in a chat: the message, each action with its status, and the reply.

import { path } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { duration, language, sentence, t } from "../words.js";
import { asText, badge, facts, statusOf } from "./blocks.js";
import { modelFailure, notice, waiting } from "./states.js";

export class TurnView {
  #deeds = h("ul.deeds");
  #reply = h("p.reply");
  #foot = h("div.turn-foot");

  constructor(message) {
    this.message = message;
    this.element = h("article.turn", message && h("p.bubble", message), this.#deeds, this.#reply, this.#foot);
  }

  /** Clears it, and gives the handlers for a stream's events. A repeated request sends them all again. */
  begin(stage) {
    const [progress, deeds] = [waiting(stage), new Map()];
    fill(this.#deeds);
    fill(this.#reply);
    fill(this.#foot, progress);
    const update = (id, changes) => {
      deeds.set(id, { ...deeds.get(id), ...changes });
      fill(this.#deeds, [...deeds.values()].map(deedRow));
    };
    return {
      call: ({ action_id, tool, args }) => {
        update(action_id, { tool, args, status: "running" });
        progress.say(t("waiting.acting"));
      },
      result: (result) => {
        update(result.action_id, {
          tool: result.metadata.name,
          args: result.metadata.args,
          status: statusOf(result),
        });
        progress.say(t("waiting.writing"));
      },
      receipt: ({ action_id, text }) => update(action_id, { receipt: text }),
      sentence: ({ text }) => {
        this.#reply.append(text);
        progress.say(t("waiting.writing"));
      },
    };
  }

  /** `approvals` has `isWaiting(id)` and `answer(id, verb)`. `resend` sends the message as a new turn. */
  finish(turn, approvals, resend) {
    const results = new Map(turn.tool_results.map((result) => [result.action_id, result]));
    const row = (call, index) => {
      const result = results.get(call.action_id);
      if (!result && approvals.isWaiting(call.action_id)) return approvalRow(call, approvals);
      const receipt = result && !turn.assistant_text.includes(turn.receipts[index]) && turn.receipts[index];
      return deedRow({ ...call, receipt, status: result ? statusOf(result) : "answered" });
    };
    fill(this.#deeds, turn.tool_calls.map(row));
    const reply = withoutReason(turn);
    if (this.#reply.textContent !== reply) fill(this.#reply, reply);
    const { outcome, violations } = turn.check;
    // With no call, sending it again can repeat nothing.
    const retry = resend && !turn.tool_calls.length && h("button", { onclick: resend }, t("retry"));
    fill(
      this.#foot,
      turn.error && notice("warn", modelFailure(turn.error, "chat.model_failed"), retry),
      violations.length > 0 && heldBack(turn),
      h(
        "p.trail",
        turn.usage.calls > 0 &&
          !turn.error && [
            outcome !== null && violations.length === 0 && h("span", icon("shield"), t("status.passed")),
            outcome === null && h("span", t("status.unchecked")),
            h("span", duration(turn.usage.latency_ms)),
          ],
        h("a", { href: path`#/inspector/turns/${turn.turn_id}` }, t("chat.inspect")),
      ),
    );
  }

  /** Ends it with a notice in place of a reply. */
  stop(reason) {
    fill(this.#foot, reason);
  }
}

/** A reply may end with why the model failed. That goes in the notice below it. */
function withoutReason({ assistant_text: text, error }) {
  const start = error ? text.lastIndexOf(error) : -1;
  return start < 0 ? text : text.slice(0, start).replace(/: $/, ".").replace(/：$/, "。");
}

/** The sentences that the check did not let through, each with what really happened. */
export function violationList(turn) {
  const entry = (violation) =>
    h(
      "li",
      h("del", violation.sentence),
      h("p", h("strong", t(`violation.${violation.kind}`)), " ", reasonFor(violation, turn)),
    );
  return h("ul.violations", distinct(turn.check.violations).map(entry));
}

/** The check gives its reason in English. In another language, the action's receipts tell the same. */
function reasonFor({ action, reason }, { tool_calls, receipts }) {
  if (language() === "en") return `${sentence(reason)}.`;
  const told = receipts.filter((_, index) => tool_calls[index].tool === action);
  if (told.length) return t("violation.record", { receipts: told.join(" ") });
  return action ? t("violation.not_run", { action }) : t("violation.no_record");
}

/** Arguments on one line. A lone one needs no name. */
export function argumentLine(args) {
  const given = argumentList(args);
  return given.map(([name, value]) => (given.length > 1 ? `${name}: ` : "") + asText(value)).join(", ");
}

/** A model that is asked to write again often says the same again. */
function distinct(violations) {
  return [...new Map(violations.map((violation) => [violation.sentence, violation])).values()];
}

function argumentList(args) {
  const isNamed = args?.constructor === Object;
  return (isNamed ? Object.entries(args) : [["", args]]).filter(([, value]) => value !== null);
}

function heldBack(turn) {
  const { outcome, violations } = turn.check;
  const summary = h("summary", t("chat.held_back", { count: distinct(violations).length }));
  return h("details.held-back", summary, violationList(turn), h("p", t(`check.${outcome}`)));
}

function deedRow({ tool, args, status, receipt }) {
  const values = argumentLine(args);
  return h(
    "li",
    h("code", tool),
    h("span.arguments", { title: values }, values),
    badge(status),
    receipt && h("p", receipt),
  );
}

/** Every argument is shown in full, since the person answers for all of them. */
function approvalRow({ action_id, tool, args }, approvals) {
  const button = (selector, verb) =>
    h(selector, { onclick: () => approvals.answer(action_id, verb) }, t(`chat.${verb}`));
  return h(
    "li.approval",
    h("code", tool),
    h("span.arguments"),
    badge("pending"),
    facts(argumentList(args).map(([name, value]) => [name, asText(value)])),
    h("div.row", button("button.primary", "approve"), button("button", "refuse")),
  );
}
