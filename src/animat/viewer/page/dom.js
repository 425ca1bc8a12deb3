// Panels describe what they should look like, and `render` makes the document match.
// Strings only ever become text nodes, so nothing that a scenario says can become markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "onchange", "oninput", "onsubmit", "onpointerdown", "onpointerup", "onkeydown"];
// These belong to the user once the element is on the page.
const USERS_OWN = new Set(["open"]);

/** The elements whose tooltips tooltips.js keeps, each with the title that its panel gives it. */
export const tooltipped = new WeakMap();

const isShown = (child) => child !== null && child !== undefined && child !== false;
const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter(isShown)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

function fill(element, classes, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (name === "class") classes.push(...[value].flat().filter(Boolean));
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodesOf(children));
  return element;
}

function maker(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    return fill(create(tag), classes, attributes, rest);
  };
}

/** `html("button.wide", {onclick}, "Save")`. An element with a `key` updates only its like. */
export const html = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS(SVG, tag));

const keyOf = (node) => node.getAttribute?.("key") ?? null;

function update(old, fresh) {
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "title" && tooltipped.has(old)) {
        tooltipped.set(old, value);
        continue;
      }
      if (USERS_OWN.has(name) || old.getAttribute(name) === value) continue;
      if (value === null) old.removeAttribute(name);
      else if (name === "style") old.style.cssText = value;
      else old.setAttribute(name, value);
    }
    for (const name of HANDLERS) old[name] = fresh[name];
    render(old, [...fresh.childNodes]);
  }
}

/** Updates in place, so that focus, typing, scrolling and a click under way all survive a frame. */
export function render(parent, ...children) {
  const fresh = nodesOf(children);
  const wanted = new Set(fresh.map(keyOf));
  for (const node of [...parent.children])
    if (keyOf(node) !== null && !wanted.has(keyOf(node))) node.remove();
  fresh.forEach((node, at) => {
    const old = parent.childNodes[at];
    if (old && keyOf(old) === keyOf(node)) update(old, node);
    else parent.insertBefore(node, old ?? null);
  });
  while (parent.childNodes.length > fresh.length) parent.lastChild.remove();
}

export const byId = (id) => document.getElementById(id);

/** A form's `onsubmit`, which hands over its fields and keeps the page from reloading. */
export const submitted = (receive) => (event) => {
  event.preventDefault();
  receive(new FormData(event.target, event.submitter), event.target);
};
