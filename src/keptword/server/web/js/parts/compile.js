// The button that turns insights into to-dos.

import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { t } from "../words.js";
import { noteSpending } from "./shell.js";
import { failed, toast, waiting } from "./states.js";

/** `first` is awaited before the compile. */
export function compileButton(onDone, first) {
  const element = h("div.compile");
  const button = h("button.primary", { onclick: compile }, icon("spark"), t("compile.button"));

  async function compile() {
    fill(element, waiting(t("compile.waiting")));
    try {
      await first?.();
      const { items } = await post("compile");
      fill(element, button);
      noteSpending(element);
      toast(items.length ? t("compile.made", { count: items.length }) : t("compile.nothing"));
      if (element.isConnected) onDone();
    } catch (error) {
      fill(element, failed(error, compile));
    }
  }

  return fill(element, button);
}

export function goToToday() {
  location.hash = "#/today";
}
