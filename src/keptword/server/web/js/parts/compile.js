// The button that turns insights into to-dos.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../words.js";
import { noteSpending } from "./shell.js";
import { describe, failed, toast, waiting } from "./states.js";

let underWay = null; // a compile outlasts its page, and the next page takes up the wait

/** `first` is awaited before the compile. */
export function compileButton(onDone, first) {
  const element = h("div.compile");
  const button = h("button.primary", { onclick: compile }, icon("spark"), t("compile.button"));

  async function compile() {
    underWay ??= { start: Date.now(), outcome: request(first).finally(() => (underWay = null)) };
    const hadFocus = element.contains(document.activeElement);
    fill(element, waiting(t("compile.waiting"), underWay));
    try {
      await underWay.outcome;
      fill(element, button);
      noteSpending(element);
      if (element.isConnected) await onDone();
    } catch (error) {
      fill(element, failed(error, compile));
      if (!element.isConnected) toast(describe(error));
    }
    if (hadFocus && document.activeElement === document.body) element.querySelector("button").focus();
  }

  fill(element, button);
  if (underWay) compile();
  return element;
}

async function request(first) {
  await first?.();
  const { items } = await post("todos/compile");
  toast(items.length ? t("compile.made", { count: items.length }) : t("compile.nothing"));
}

export function goToToday() {
  location.hash = "#/today";
}
