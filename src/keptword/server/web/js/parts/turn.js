// One turn in a chat: the message, each action with its status, and the reply.

import { path } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { duration, sentence, t } from "../words.js";
import { asText, badge, facts, statusOf } from "./blocks.js";
import { notice, waiting } from "./states.js";

export class TurnView {
  #deeds = h("ul.deeds");
  #reply = h("p.reply");
  #foot = h("div.turn-foot");

  constructor(message) {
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

  /** `approvals` has `isWaiting(id)` and `answer(id, verb)`. */
  finish(turn, approvals) {
    const results = new Map(turn.tool_results.map((result) => [result.action_id, result]));
    const row = (call, index) => {
      const result = results.get(call.action_id);
      if (!result && approvals.isWaiting(call.action_id)) return approvalRow(call, approvals);
      const receipt = result && !turn.assistant_text.includes(turn.receipts[index]) && turn.receipts[index];
      return deedRow({ ...call, receipt, status: result ? statusOf(result) : "answered" });
    };
    fill(this.#deeds, turn.tool_calls.map(row));
    if (this.#reply.textContent !== turn.assistant_text) fill(this.#reply, turn.assistant_text);
    const { outcome, violations } = turn.check;
    const isUntold = turn.error && !turn.assistant_text.includes(turn.error);
    fill(
      this.#foot,
      isUntold && notice("warn", sentence(turn.error)),
      violations.length > 0 && heldBack(turn.check),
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

/** The sentences that the check did not let through, each with what really happened. */
export function violationList(violations) {
  const entry = ({ kind, sentence: said, reason }) =>
    h("li", h("del", said), h("p", h("strong", t(`violation.${kind}`)), " ", `${sentence(reason)}.`));
  return h("ul.violations", distinct(violations).map(entry));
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

function heldBack({ outcome, violations }) {
  const summary = h("summary", t("chat.held_back", { count: distinct(violations).length }));
  return h("details.held-back", summary, violationList(violations), h("p", t(`check.${outcome}`)));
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
