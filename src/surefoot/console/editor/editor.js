// CodeMirror as the console uses it. scripts/bundle makes static/bundles/editor.js of this file.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { merge } from "node-diff3";

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--blue)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
  { tag: [tags.separator, tags.punctuation, tags.bracket], color: "var(--faint)" },
]);

// The marks are drawn without CodeMirror's own data: images, which the page's policy refuses.
const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { caretColor: "var(--ink)" },
  ".cm-gutters, .cm-panels": { background: "var(--sunken)", color: "var(--faint)", borderColor: "var(--rule)" },
  ".cm-activeLineGutter": { background: "var(--hover)", color: "var(--ink)" },
  ".cm-tooltip, .cm-textfield, .cm-button": { background: "var(--card)", color: "var(--ink)" },
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy var(--red)" },
  ".cm-lint-marker-error": { content: "normal", background: "var(--red)", borderRadius: "50%", scale: "0.7" },
});

// Left to the browser, typing over a selection copies its colours into a style attribute, which the policy refuses.
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/**
 * In a shadow root, where its styles are constructed sheets: the page's policy refuses a style element.
 * @param {HTMLElement} host
 * @param {{changed: (text: string) => void, submit: () => void, phrases: Record<string, string>}} options
 */
export function createEditor(host, { changed, submit, phrases }) {
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({ root, parent: root });
  /** @type {Map<string, EditorState>} */
  const states = new Map();
  let shown = "";

  /** @param {string} name */
  const extensions = (name) => [
    lineNumbers(),
    lintGutter(),
    highlightActiveLineGutter(),
    highlightSpecialChars({ addSpecialChars: /[\u00a0\u3000]/ }),
    history(),
    search({ top: true }),
    indentUnit.of(name.endsWith(".py") ? "    " : "  "),
    /\.ya?ml$/i.test(name) ? [yamlLanguage, syntaxHighlighting(COLOURS)] : [],
    keymap.of([
      {
        key: "Mod-Enter",
        run: () => {
          submit();
          return true;
        },
      },
      indentWithTab,
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
    ]),
    THEME,
    TYPING_OVER,
    EditorState.phrases.of(phrases),
    EditorView.contentAttributes.of({ "aria-label": name }),
    EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
  ];

  return {
    /**
     * A file that was shown before keeps its cursor and its undo history.
     * @param {string} name
     * @param {string} text
     */
    show(name, text) {
      states.set(shown, view.state);
      const kept = states.get(name);
      shown = name;
      view.setState(
        kept?.doc.toString() === text ? kept : EditorState.create({ doc: text, extensions: extensions(name) }),
      );
    },
    /** @param {{line: number | null, message: string} | null} problem */
    mark(problem) {
      const { to, text, from } = lineAt(view, problem?.line);
      const marks = problem ? [{ from: from + text.search(/\S|$/), to, message: problem.message }] : [];
      view.dispatch(
        setDiagnostics(
          view.state,
          marks.map((it) => ({ ...it, severity: "error" })),
        ),
      );
    },
    /** @param {number | null} [line] */
    focus(line) {
      if (line) view.dispatch({ selection: { anchor: lineAt(view, line).to }, scrollIntoView: true });
      view.focus();
    },
    destroy: () => view.destroy(),
  };
}

/**
 * @param {EditorView} view
 * @param {number | null} [number]
 */
const lineAt = ({ state: { doc } }, number) => doc.line(Math.min(number ?? 1, doc.lines));

/**
 * Lines that both have changed are kept twice, between the marks that Git uses.
 * @param {string} mine
 * @param {string} base
 * @param {string} theirs
 * @param {{a: string, b: string}} label
 */
export const merged = (mine, base, theirs, label) =>
  merge(mine.split("\n"), base.split("\n"), theirs.split("\n"), { label }).result.join("\n");
