// Gives any text that is cut off a tooltip with all of it.

import { tooltipped } from "./dom.js";

const MILLISECONDS = 300;

function fullText(element) {
  if (element.matches("select")) return element.selectedOptions[0]?.text;
  const isCut = element.scrollWidth > element.clientWidth && element.clientWidth > 0;
  return isCut && getComputedStyle(element).textOverflow === "ellipsis" ? element.textContent : null;
}

function refresh(element) {
  const text = fullText(element);
  if (!text) return tooltipped.delete(element) && element.removeAttribute("title");
  // The tooltip that it would have had follows, unless that says the text already.
  if (!tooltipped.has(element)) tooltipped.set(element, element.title);
  const usual = tooltipped.get(element) || element.parentElement.closest("[title]")?.title || "";
  const title = usual.includes(text) ? usual : `${text}\n${usual}`.trim();
  if (element.title !== title) element.title = title;
}

export const keepTooltips = () =>
  setInterval(() => document.querySelectorAll("body :not(svg *)").forEach(refresh), MILLISECONDS);
