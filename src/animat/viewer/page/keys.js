// The keyboard: first the keys that drive a player, then the page's own shortcuts.

const TYPING = "input:not([type=range], [type=checkbox]), select, textarea";
const PRESSABLE = "button, summary, [type=checkbox]";

export function listenForKeys(app, shortcuts) {
  const held = new Set();
  const tell = () => app.request("press", { keys: [...held] });

  addEventListener("keydown", (event) => {
    if (!app.frame || event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.(TYPING))
      return;
    const key = event.key.toLowerCase();
    const { player } = app.status;
    if (player?.keys.includes(key)) {
      event.preventDefault();
      // In a world of turns, a key that repeats is struck anew.
      if (event.repeat && player.turns && held.delete(key)) tell();
      if (!held.has(key)) tell(held.add(key));
    } else if (Object.hasOwn(shortcuts, key) && !(key === " " && event.target.matches?.(PRESSABLE))) {
      event.preventDefault();
      shortcuts[key]();
    }
  });
  addEventListener("keyup", (event) => held.delete(event.key.toLowerCase()) && tell());
  addEventListener("blur", () => held.size && tell(held.clear()));
  // A button that was clicked would otherwise keep the focus, and take the space bar for itself.
  addEventListener("click", (event) => event.detail && event.target.closest?.(PRESSABLE)?.blur());
}
