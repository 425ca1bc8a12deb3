// The keyboard: first the keys that drive a player, then the page's own shortcuts.

const PRESSABLE = "button, summary, [type=checkbox]";
const DONE_ON_ENTER = "select, [type=number], [inputmode=numeric]";
const MOVING = /^(arrow|page|home|end)/;

/** Whether the element with the focus has a use of its own for a key. */
function isTaken(element, key) {
  if (element.matches?.(PRESSABLE)) return key === " ";
  if (element.matches?.("select, [type=range]")) return MOVING.test(key);
  if (element.matches?.("[type=number]")) return key !== " ";
  return element.matches?.("input, textarea");
}

export function listenForKeys(app, shortcuts) {
  const held = new Set();
  const tell = () => app.request("press", { keys: [...held] });

  addEventListener("keydown", (event) => {
    if (!app.frame || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    const key = event.key.toLowerCase();
    if (key === "escape" && event.target.matches?.("input, select")) return event.target.blur();
    if (isTaken(event.target, key)) return;
    const { player } = app.status;
    if (player?.keys.includes(key)) {
      event.preventDefault();
      // In a world of turns, a key that repeats is struck anew.
      if (event.repeat && player.turns && held.delete(key)) tell();
      if (!held.has(key)) tell(held.add(key));
    } else if (Object.hasOwn(shortcuts, key)) {
      event.preventDefault();
      shortcuts[key]();
    }
  });
  addEventListener("keyup", (event) => held.delete(event.key.toLowerCase()) && tell());
  addEventListener("blur", () => held.size && tell(held.clear()));
  releaseFocus();
}

/** A control that has done its job would otherwise keep the focus, and its keys with it. */
function releaseFocus() {
  let byKeyboard = false;
  addEventListener("keydown", () => (byKeyboard = true), true);
  addEventListener("pointerdown", () => (byKeyboard = false), true);
  addEventListener("click", (event) => event.detail && event.target.closest?.(PRESSABLE)?.blur());
  // Someone who goes through a picker's options by key needs it to stay.
  addEventListener("change", ({ target }) => target.matches("select") && !byKeyboard && target.blur());
  addEventListener(
    "keyup",
    ({ key, target }) => key === "Enter" && target.matches?.(DONE_ON_ENTER) && target.blur(),
  );
}
