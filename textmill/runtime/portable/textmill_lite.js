// @ts-check
// A textmill model in the browser. Run `npm install` in this folder once. Offsets are in UTF-16 units.
//
//   import { attach } from "./export/textmill_lite.js";
//   attach(document.querySelector("textarea"));

import { attach as attachEditor } from "./editor.js";
import { RE2JS, Tensor, getGlobalLiteRtPromise, loadAndCompile, loadLiteRt } from "./runtime/libraries.js";

/** @typedef {{text: string, start: number, end: number, probability: number}} Completion */
/** @typedef {{label: string, probability: number}} Ranked */
/** @typedef {[pattern: string, template: string]} Rule */

const FORMAT = 1;
const UNKNOWN = 1, BOUNDARY = 2, RESERVED = 3, REMEMBERED_CHUNKS = 20_000;
const HERE = new URL(".", import.meta.url);

/** The export is damaged or too new, or cannot answer what was asked. */
export class ExportError extends Error {
  name = "ExportError";
}

/** Gives a textarea grey-text completion. @param {HTMLTextAreaElement} textarea */
export async function attach(textarea) {
  const model = await load();
  return attachEditor(textarea, model.complete.bind(model));
}

/** @param {string | URL} folder */
export async function load(folder = HERE) {
  const base = new URL(String(folder).replace(/\/?$/, "/"), location.href);
  const runtime = getGlobalLiteRtPromise() ?? loadLiteRt(new URL("runtime/", HERE).href);
  const [model, text] = await Promise.all(["model.tflite", "text.json"].map(async (name) => {
    const response = await fetch(new URL(name, base), { cache: "no-cache" }); // or two versions' files could meet
    if (!response.ok) throw new ExportError(`${response.url} cannot be read: status ${response.status}.`);
    return new Uint8Array(await response.arrayBuffer());
  }));
  const rules = await new Response(text).json().catch(() => null);
  if (rules?.format > FORMAT) throw new ExportError(`${base} has a newer format. Use the loader that came with it.`);
  if (rules?.checksum !== adler32(model, text.subarray(text.indexOf(10) + 1))) {
    throw new ExportError(`${base} is damaged: its files are not as written. Export it again.`);
  }
  await runtime.catch((cause) => {
    throw new ExportError(`${HERE}runtime/ cannot be loaded. Run \`npm install\`, and upload all of it.`, { cause });
  });
  const loaded = new Model(await loadAndCompile(model, { accelerator: "wasm" }), rules);
  // The patterns are compiled on first use, which no key should wait for.
  await (loaded.labels ? loaded.classify("Hello, 1.") : loaded.complete("Hello, 1. Wo"));
  return loaded;
}

/** A page that is not served over HTTPS has no digest of the browser's. @param {Uint8Array[]} parts */
function adler32(...parts) {
  let low = 1, high = 0;
  for (const part of parts) {
    for (let at = 0; at < part.length; at++) high = (high + (low = (low + part[at]) % 65521)) % 65521;
  }
  return high * 65536 + low;
}

/** @type {Map<string, RE2JS>} */
const compiled = new Map();
/** @param {string} pattern */
const compile = (pattern) => (
  compiled.get(pattern) ?? /** @type {RE2JS} */ (compiled.set(pattern, RE2JS.compile(pattern)).get(pattern))
);

/** As RE2's GlobalReplace, which skips an empty match where the last one ended.
 * @param {string} text @param {Rule} rule */
function replace(text, [pattern, template]) {
  if (!compile(pattern).test(text)) return text; // many times quicker than finding the match
  const match = compile(pattern).matcher(text);
  let done = "", end = -1;
  while (match.find()) {
    if (match.end() === end) continue;
    done += text.slice(Math.max(end, 0), match.start());
    done += template.replace(/\\(.)/g, (_, escaped) => (escaped === "\\" ? escaped : match.group(+escaped) ?? ""));
    end = match.end();
  }
  return done + text.slice(end);
}

/** @param {Rule[]} rules @param {string} text */
const apply = (rules, text) => rules.reduce(replace, text);
/** @param {string} text @param {number} count */
const lastOf = (text, count) => Array.from(text.slice(-2 * count)).slice(-count);
/** @param {string} text @param {number} count */
const firstOf = (text, count) => Array.from(text.slice(0, 2 * count)).slice(0, count);
/** @param {string} text @param {string} end */
const without = (text, end) => text.slice(0, text.length - end.length);

/** @param {string[]} texts @param {number[]} shape */
function codePoints(texts, shape) {
  const width = shape[shape.length - 1], points = new Int32Array(shape.reduce((a, b) => a * b));
  for (const [row, text] of texts.entries()) {
    points.set(firstOf(text, width).map((one) => one.codePointAt(0) ?? 0), row * width);
  }
  return points;
}

/** @param {number} top */
function checkTop(top) {
  if (!(top >= 1)) throw new ExportError("top must be 1 or more.");
}

class Model {
  #model; #rules; #shapes; #ids; #memory;
  /** @type {Map<string, string[]>} */
  #chunks = new Map();
  #last = { context: "", history: new Int32Array(), own: new Int32Array() }; // most keys change only the last word

  /** @param {Awaited<ReturnType<typeof loadAndCompile>>} model @param {any} rules */
  constructor(model, rules) {
    this.#model = model;
    this.#rules = rules;
    this.#shapes = Object.fromEntries(model.getInputDetails().map(({ name, shape }) => [name, [...shape]]));
    this.#memory = new Float32Array(this.#shapes.memory?.[0] ?? 0);
    this.#ids = new Map([["\n", BOUNDARY]]);
    for (const [rank, token] of (rules.tokens ?? []).entries()) this.#ids.set(token, RESERVED + rank);
    /** A classifier's. @type {string[] | undefined} */
    this.labels = rules.labels;
  }

  /** @param {string} text */
  tokenize(text) {
    return this.#split(this.#clean(text));
  }

  /** Edits for a cursor between the texts, the best first. Each replaces `start` up to `end` of `text + after`.
   * @param {string} text @returns {Promise<Completion[]>} */
  async complete(text, after = "", top = 3, onlyWords = false) {
    if (this.labels) throw new ExportError("A classifier completes no text.");
    checkTop(top);
    const { window: most, nearby } = this.#rules, at = text.length;
    const raw = lastOf(text, most).join("").toWellFormed(), lastWord = raw.lastIndexOf(" ") + 1;
    const window = raw.slice(0, lastWord).normalize("NFC") + raw.slice(lastWord);
    const near = lastOf(window, nearby).join("");
    const inPair = /[\ud800-\udbff]$/.test(text.slice(-1)) && /^[\udc00-\udfff]/.test(after);
    after = firstOf(after, nearby).join("").toWellFormed();
    if (inPair || this.#is("inside_a_character", `${near}\x01${after}`)) return [];
    const closed = this.#is("closed", near), typed = closed ? "" : this.#find("typed", near);
    const rest = typed && this.#find("rest", after);
    // With one more letter, a symbol before the cursor is cut as it will be once a word follows.
    const { history, own } = this.#history(without(window, typed) + (closed ? " x" : "x"), [...window].length >= most);
    const opens = !typed && this.#is("opens", after);
    const flags = Int32Array.from([this.#is("spaced", near), closed, opens, this.#is("line_end", after)], Number);
    const found = await this.#run({
      history, own, typed: codePoints([typed], this.#shapes.typed), flags, memory: this.#memory,
    });
    this.#memory = /** @type {Float32Array<ArrayBuffer>} */ (found.memory);
    const [letters, probabilities] = onlyWords ? [found.words, found.word_probabilities] : [found.letters, found.probabilities];
    const width = letters.length / probabilities.length, completions = [];
    for (const [row, probability] of probabilities.entries()) {
      if (completions.length === top || !probability) break;
      const offer = String.fromCodePoint(...letters.subarray(row * width, (row + 1) * width).filter(Boolean));
      const [replaced, end] = onlyWords || found.replaces[row] ? [typed, at + rest.length] : ["", at];
      if (offer && this.#allows(without(near, replaced), offer, after.slice(rest.length))) {
        completions.push({ text: offer, start: at - replaced.length, end, probability });
      }
    }
    return completions;
  }

  /** The next word after a space, or else the completions of the last word. @param {string} text */
  async suggest(text, top = 5) {
    const words = await this.complete(text, "", top, true);
    return words.map(({ text: word, probability }) => ({ word, probability }));
  }

  /** Each text's label, in order. `labels` has those given or, with `top`, the likeliest.
   * @param {string | string[]} texts @param {number} [top] */
  async classify(texts, top) {
    if (!this.labels) throw new ExportError("A next-word model gives no labels.");
    checkTop(top ?? 1);
    const predictions = [];
    for (const text of [texts].flat()) {
      const { probabilities, chosen } = await this.#run(this.#features(text));
      const order = [...probabilities.keys()].sort((one, other) => probabilities[other] - probabilities[one]);
      /** @type {(place: number) => Ranked} */
      const ranked = (place) => ({ label: this.#rules.labels[place], probability: probabilities[place] });
      const given = order.filter((place) => chosen[place]).map(ranked);
      const labels = top ? order.slice(0, top).map(ranked) : given;
      predictions.push({ ...(given.at(0) ?? { label: null, probability: null }), labels });
    }
    return predictions;
  }

  /** @param {Record<string, Int32Array<ArrayBuffer> | Float32Array<ArrayBuffer>>} arrays */
  async #run(arrays) {
    const inputs = Object.entries(arrays).map(([name, one]) => (
      /** @type {const} */ ([name, new Tensor(one, this.#shapes[name])])
    ));
    const outputs = Object.entries(await this.#model.run(Object.fromEntries(inputs)));
    const found = Object.fromEntries(outputs.map(([name, tensor]) => [name, tensor.toTypedArray()]));
    for (const [, tensor] of [...inputs, ...outputs]) tensor.delete();
    return found;
  }

  /** @param {string} text */
  #clean(text) {
    const cleaned = apply(this.#rules.cleaning, text);
    return apply(this.#rules.replace, this.#rules.lowercase ? cleaned.toLowerCase() : cleaned);
  }

  /** @param {string} cleaned */
  #split(cleaned) {
    const text = apply(this.#rules.rules, cleaned);
    if (this.#rules.by_character) return [...text];
    if (this.#chunks.size > REMEMBERED_CHUNKS) this.#chunks.clear();
    return text.split(" ").flatMap((chunk) => {
      const tokens = this.#chunks.get(chunk) ?? (chunk && apply(this.#rules.chunk_rules, chunk)).split(" ").filter(Boolean);
      this.#chunks.set(chunk, tokens);
      return tokens;
    });
  }

  /** @param {string} name @param {string} text */
  #is(name, text) {
    return compile(this.#rules.patterns[name]).testExact(text);
  }

  /** @param {string} name @param {string} text */
  #find(name, text) {
    const match = compile(this.#rules.patterns[name]).matcher(text);
    return match.find() ? text.slice(match.start(), match.end()) : "";
  }

  /** The last tokens' ids, and the letters of the text's own words, the latest first.
   * @param {string} context @param {boolean} isCut */
  #history(context, isCut) {
    if (this.#last.context === +isCut + context) return this.#last;
    const [length] = this.#shapes.history, [room] = this.#shapes.own;
    const tokens = this.tokenize(context).slice(+isCut, -1).slice(-length);
    const unknown = new Set(tokens.toReversed().filter((token) => !this.#ids.has(token)));
    const words = [...unknown].filter((token) => this.#is("offerable", token)).slice(0, room);
    const own = new Map(words.map((word, rank) => [word, RESERVED + this.#rules.tokens.length + rank]));
    const ids = [BOUNDARY, ...tokens.map((token) => this.#ids.get(token) ?? own.get(token) ?? UNKNOWN)].slice(-length);
    const history = new Int32Array(length);
    history.set(ids, length - ids.length);
    return this.#last = { context: +isCut + context, history, own: codePoints(words, this.#shapes.own) };
  }

  /** Whether it makes no entry of the never-offer list with the texts around it.
   * @param {string} before @param {string} offer @param {string} after */
  #allows(before, offer, after) {
    /** @type {{fold: Record<string, string>, apart: Rule[], patterns: string[]}} */
    const { fold, apart, patterns } = this.#rules.never;
    /** @param {string} text */
    const count = (text) => {
      const folded = [...text].map((letter) => fold[letter] ?? letter).join("");
      const both = [folded, folded.replaceAll("-", "")].map((one) => ` ${apply(apart, one)} `);
      const added = both.flatMap((one) => patterns.map((pattern) => replace(one, [pattern, "\\0#"]).length - one.length));
      return added.reduce((sum, one) => sum + one, 0);
    };
    const found = patterns.length && count(before + offer + after);
    return !found || found <= count(before) + count(after);
  }

  /** @param {string} text */
  #features(text) {
    const { max_tokens: most, keep, opening: rules } = this.#rules, [room, width] = this.#shapes.words;
    const cleaned = this.#clean(text.toWellFormed().normalize("NFC"));
    let tokens = this.#split(cleaned);
    if (most) tokens = keep === "first" ? tokens.slice(0, most) : tokens.slice(-most);
    if (tokens.length > room) throw new ExportError(`A text may have ${room} tokens at most. Give less at once.`);
    const words = new Int32Array(room * width), bytes = new Uint8Array(words.buffer), encoder = new TextEncoder();
    for (const [row, token] of tokens.entries()) bytes.set(encoder.encode(token).subarray(0, 4 * width), 4 * row * width);
    const opening = ` ${apply(rules, cleaned)} `;
    return {
      words,
      characters: codePoints([opening], this.#shapes.characters),
      lengths: Int32Array.of(tokens.length, [...opening].length),
    };
  }
}
