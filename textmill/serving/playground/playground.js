// A client of the REST API like any other. Model text enters the page only as text nodes.

const SUGGESTIONS = 5, SAMPLES = 3, LABELS = 10;
const SLIDERS = ["temperature", "top_k", "top_p", "max_words"];
// In these scripts each character is a word, so a suggestion never completes one.
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}、-〿ー！-／：-＠]$/u;

const $ = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const normalized = (text) => text.toWellFormed().normalize("NFC");
let model;

function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function ask(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is `textmill serve` still running?");
  });
  const content = await response.json();
  if (!response.ok) throw new Error(content.error);
  return [content, Number(response.headers.get("Model-Version"))];
}

async function describeModel() {
  [model] = await ask("playground.json");
  const kind = model.classes.length ? `${model.noun} of ${model.classes.length} labels` : model.noun;
  $("about").textContent = `Version ${model.version} · ${kind} · ${model.parameters.toLocaleString("en")} parameters`;
  for (const main of document.querySelectorAll("main")) main.hidden = !model.actions.includes(main.dataset.action);
}

// Gives nothing if the version that answered has another task, or if the request failed.
async function predict(signature_name, instances) {
  const task = model.task;
  try {
    const body = JSON.stringify({ signature_name, instances });
    const [content, version] = await ask("v1/models/textmill:predict", { method: "POST", body });
    if (version !== model.version) await describeModel();
    $("problem").hidden = true;
    return model.task === task ? content.predictions : [];
  } catch (error) {
    complain(error);
    await describeModel().catch(() => {});
    return [];
  }
}

function complain(error) {
  $("problem").textContent = error.message;
  $("problem").hidden = false;
}

// One request at a time, so fast typing neither floods the server nor shows a stale answer.
function following(read, show) {
  let busy = false;
  return async () => {
    if (busy) return;
    busy = true;
    let text, found;
    do {
      text = read();
      [found] = await predict("serving_default", [{ text: normalized(text) }]);
    } while (text !== read());
    busy = false;
    show(found, text);
  };
}

// Suggest

const draft = $("draft");
const beforeCaret = () => draft.value.slice(0, draft.selectionStart);
let offer = { text: null, words: [] };

const suggest = following(beforeCaret, (found, text) => {
  const words = (found?.words ?? []).filter(Boolean).slice(0, SUGGESTIONS);
  offer = { text, words };
  $("suggestions").replaceChildren(...words.map((word, place) => {
    const parts = [element("bdi", [word]), element("small", [percent(found.probabilities[place])])];
    return element("button", parts, { onclick: () => accept(word) });
  }));
});

// How many characters at the end of the text the word replaces, and with what.
function completion(text, word) {
  if (UNSPACED.test(text) || UNSPACED.test(word)) return [0, word];
  if (/[.,;:!?)\]]$/.test(text)) return [0, ` ${word} `];
  for (let typed = Math.min(word.length, text.length); typed > 0; typed--) {
    const end = normalized(text.slice(-typed)).toLowerCase();
    if (word.toLowerCase().startsWith(end)) return [0, `${word.slice(end.length)} `];
  }
  // The model's cleaning changed what was typed, as when it drops an apostrophe.
  return [text.slice(-100).match(/([\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*)?$/u)[0].length, `${word} `];
}

function accept(word) {
  const [replaced, addition] = completion(beforeCaret(), word);
  draft.focus();
  draft.selectionStart -= replaced;
  document.execCommand("insertText", false, addition); // unlike setRangeText, this can be undone
}

for (const event of ["input", "click"]) draft.addEventListener(event, suggest);
draft.addEventListener("keyup", ({ key }) => /^(Arrow|Home|End|Page)/.test(key) && suggest());
draft.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    offer = { text: null, words: [] };
    $("suggestions").replaceChildren();
  } else if (event.key === "Tab" && !event.shiftKey && offer.words.length) {
    event.preventDefault();
    if (offer.text === beforeCaret()) accept(offer.words[0]);
  }
});

// Generate

function showSliders() {
  for (const output of document.querySelectorAll("output")) output.value = $(output.htmlFor[0]).value;
}

$("generate").addEventListener("input", showSliders);
$("generate").addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.target.querySelector("button");
  const prompt = normalized($("prompt").value);
  const seed = $("seed").value ? $("seed").valueAsNumber : Math.floor(Math.random() * 2e9);
  const settings = Object.fromEntries(SLIDERS.map((name) => [name, $(name).valueAsNumber]));
  const rows = Array.from({ length: settings.temperature ? SAMPLES : 1 }, (_, row) => (
    { ...settings, prompt, stop_at_end: $("stop_at_end").checked, seed: seed + row }
  ));
  button.disabled = true;
  const samples = await predict("generate", rows);
  button.disabled = false;
  $("samples").replaceChildren(...samples.map((text) => (
    element("li", [element("b", [prompt]), text.slice(prompt.length)], { dir: "auto" })
  )));
});

// Classify

$("document").addEventListener("input", following(() => $("document").value, (found, text) => {
  const shares = found && text.trim() ? found.probabilities : [];
  const best = [...shares.entries()].sort((one, other) => other[1] - one[1]).slice(0, LABELS);
  $("no-labels").hidden = best.length > 0;
  $("labels").replaceChildren(...best.map(([place, share]) => element("li", [
    element("bdi", [model.classes[place]]),
    element("span", [percent(share)]),
    element("progress", [], { value: share, ariaHidden: "true" }),
  ])));
}));

describeModel().then(() => {
  for (const name of SLIDERS) $(name).value = model.generate[name];
  $("stop_at_end").checked = model.generate.stop_at_end;
  showSliders();
  document.querySelector("main:not([hidden]) textarea")?.focus();
}, complain);
