// How anything looks while it is empty, loading, waiting for a model, or has failed.

import { ApiError } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { sentence, t } from "../words.js";

const SLOW_SECONDS = 8;
const TOAST_MILLISECONDS = 8000;

export function empty(iconName, title, ...rest) {
  return h("div.empty", h("span.emblem", icon(iconName)), h("h2", title), rest);
}

export function loading() {
  return h("div.loading", { role: "status", "aria-label": t("loading") }, h("i"), h("i"), h("i"));
}

/** Counts the seconds, so that a slow model does not look like a hang. `say(text)` names the next stage. */
export function waiting(text, slowHint = t("waiting.slow")) {
  const [label, clock, hint] = [
    h("span", { role: "status" }, text),
    h("span.clock", { "aria-hidden": "true" }),
    h("small"),
  ];
  const element = h("div.waiting", h("span.spinner"), label, clock, hint);
  const start = Date.now();
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    const count = Math.round((Date.now() - start) / 1000);
    fill(clock, t("seconds", { count }));
    if (count >= SLOW_SECONDS) fill(hint, slowHint);
  }, 1000);
  element.say = (stage) => fill(label, stage);
  return element;
}

export function notice(tone, text, ...actions) {
  return h(
    `div.notice.${tone}`,
    { role: tone === "bad" ? "alert" : "status" },
    icon("alert"),
    h("p", text),
    actions,
  );
}

export function failed(error, retry) {
  return notice("bad", describe(error), retry && h("button", { onclick: retry }, t("retry")));
}

export function describe(error) {
  if (error instanceof ApiError) return sentence(error.message);
  console.error(error);
  return t("error.page");
}

/** Fills `element` with what `render` gives, with a placeholder meanwhile and a way to try again. */
export async function load(element, render) {
  fill(element, loading());
  fill(element, await render().catch((error) => failed(error, () => load(element, render))));
}

/** A short message at the foot of the screen, in place of the one before it. */
export function toast(text, action) {
  document.querySelector(".toast")?.remove();
  const act = () => {
    element.remove();
    action.run();
  };
  const element = h(
    "div.toast",
    { role: "status" },
    h("span", text),
    action && h("button", { onclick: act }, action.label),
  );
  document.body.append(element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}
