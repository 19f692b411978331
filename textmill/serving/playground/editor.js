// Completion for a textarea. It applies the model's edits as they come, and knows nothing of words.

const SENT = 4000; // characters on each side of the cursor, which is more than the model reads
const MIRRORED = [
  "font", "letterSpacing", "wordSpacing", "tabSize", "textAlign", "textIndent", "direction", "padding",
  "whiteSpace", "overflowWrap",
];

// `complete(text, after)` resolves to [{text, start, end, probability}], counted in UTF-16 units.
// `show(completions, chosen)` is told what is on offer, and which of them Tab takes.
export function attach(textarea, complete, show = () => {}) {
  const ghost = new Ghost(textarea);
  let offers = [], chosen = 0, answered = null, pending = null, dismissed = null;
  let engaged = false; // or Tab would write into the box on its way through a form

  const place = () => `${textarea.selectionStart} ${textarea.selectionEnd} ${textarea.value}`;
  const wanted = () => (
    textarea.selectionStart === textarea.selectionEnd && dismissed !== place() && !textarea.readOnly
  );

  function offer(completions, choice = 0) {
    [offers, chosen] = [completions, choice];
    ghost.show(engaged && offers[chosen]);
    show(offers, chosen);
  }

  async function ask() {
    const { value, selectionStart: cursor } = textarea;
    const skipped = Math.max(cursor - SENT, 0);
    const found = await complete(value.slice(skipped, cursor), value.slice(cursor, cursor + SENT));
    return found.map((one) => ({ ...one, start: one.start + skipped, end: one.end + skipped }));
  }

  // One request at a time, so fast typing neither floods the model nor shows a stale answer.
  async function catchUp() {
    while (answered !== place()) {
      const asked = answered = place();
      const found = wanted() ? await ask().catch((error) => (console.error(error), [])) : [];
      if (asked === place()) offer(wanted() ? found : []);
    }
  }

  function update() {
    if (answered !== place()) ghost.show();
    return pending ??= catchUp().finally(() => { pending = null; });
  }

  function accept(number) {
    const completion = answered === place() && !pending && offers[number];
    if (!completion) return;
    textarea.focus();
    textarea.setSelectionRange(completion.start, completion.end);
    document.execCommand("insertText", false, completion.text); // unlike setRangeText, this can be undone
  }

  // Gives false for a key that is not the editor's.
  function press({ key, code, altKey, shiftKey, ctrlKey, metaKey }) {
    if (shiftKey || ctrlKey || metaKey || !engaged || !wanted()) return false;
    const waiting = pending || answered !== place();
    if (key === "Tab" && !altKey && (waiting || offers.length)) {
      const asked = place(), choice = waiting ? 0 : chosen;
      update().then(() => asked === place() && accept(choice));
      return true;
    }
    if (key === "Escape") {
      dismissed = place();
      offer([]);
      return false;
    }
    if (waiting) return false;
    const number = altKey && /^Digit[1-9]$/.test(code) ? code.at(-1) - 1 : -1;
    if (offers[number]) {
      accept(number);
      return true;
    }
    // Inside the text, the plain arrows still move the cursor.
    const steers = altKey || textarea.selectionStart === textarea.value.length;
    const next = chosen + { ArrowDown: 1, ArrowUp: -1 }[key];
    if (steers && offers[next]) offer(offers, next);
    return Boolean(steers && offers[next]);
  }

  textarea.addEventListener("keydown", (event) => {
    if (!event.isComposing && press(event)) event.preventDefault();
  });
  for (const event of ["input", "click", "blur"]) {
    textarea.addEventListener(event, () => {
      engaged = event !== "blur";
      ghost.show(engaged && !pending && answered === place() && offers[chosen]);
    });
  }
  for (const event of ["input", "selectionchange", "focus"]) textarea.addEventListener(event, update);
  return {
    accept,
    refresh() {
      answered = null;
      return update();
    },
  };
}

// Grey text at the cursor: an invisible copy of the text lies over the textarea, and ends in it.
class Ghost {
  constructor(textarea) {
    this.textarea = textarea;
    this.layer = Object.assign(document.createElement("div"), { ariaHidden: "true" });
    this.grey = Object.assign(document.createElement("span"), { className: "textmill-ghost" });
    textarea.after(this.layer);
    this.layer.style.position = "fixed";
    addEventListener("scroll", () => this.align(), { capture: true });
    addEventListener("resize", () => this.align());
    new ResizeObserver(() => this.align()).observe(textarea);
  }

  show(completion) {
    const { value, selectionStart: cursor } = this.textarea;
    if (!completion) return this.layer.replaceChildren();
    const typed = value.slice(completion.start, cursor);
    const continues = completion.text.startsWith(typed);
    this.grey.textContent = continues ? completion.text.slice(typed.length) : ` → ${completion.text}`;
    // Where text follows on the line, it goes above that and doesn't hide it.
    const raised = /^[^\n]*\S/.test(value.slice(cursor));
    this.grey.style.cssText = `visibility: visible; color: GrayText;${
      raised ? "position: absolute; translate: 0 -1em; font-size: 0.8em; line-height: 1.2; background: Field" : ""}`;
    this.layer.replaceChildren(value.slice(0, cursor), this.grey, value.slice(cursor), " ");
    this.align();
  }

  align() {
    const { textarea, layer } = this, style = getComputedStyle(textarea);
    for (const name of MIRRORED) layer.style[name] = style[name];
    Object.assign(layer.style, {
      boxSizing: "border-box", overflow: "hidden", pointerEvents: "none", visibility: "hidden",
      left: 0, top: 0, width: `${textarea.clientWidth}px`, height: `${textarea.clientHeight}px`,
    });
    // Measured, since a transformed ancestor moves the origin.
    const [box, origin] = [textarea, layer].map((one) => one.getBoundingClientRect());
    layer.style.left = `${box.left + textarea.clientLeft - origin.left}px`;
    layer.style.top = `${box.top + textarea.clientTop - origin.top}px`;
    layer.scrollTo(textarea.scrollLeft, textarea.scrollTop);
  }
}

// A `complete` that asks a server of textmill's, or TensorFlow Serving, at this address.
export const served = (address, send = fetch) => async (text, after) => {
  const instances = [{ text: text.toWellFormed(), after: after.toWellFormed() }];
  const body = JSON.stringify({ signature_name: "complete", instances });
  const response = await send(`${address}/v1/models/textmill:predict`, { method: "POST", body });
  const { predictions, error } = await response.json();
  if (error) throw new Error(error);
  const [prediction] = predictions;
  const points = [...text, ...after]; // which are what the server counts
  const units = (offset) => points.slice(0, offset).join("").length;
  return prediction.texts.filter(Boolean).map((completion, n) => ({
    text: completion,
    start: units(prediction.starts[n]),
    end: units(prediction.ends[n]),
    probability: prediction.probabilities[n],
  }));
};
