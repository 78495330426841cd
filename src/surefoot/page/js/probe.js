// The only script in the page's own world. It records what the isolated world cannot see: pending timers and
// requests with their causes, closed shadow roots, and listeners. It decides nothing; settle.js does.
// Pages replace built-ins, so it keeps its own copies and avoids the fancy ones.
(() => {
  /** @typedef {{root: number, parent?: Task, kind?: string, mark?: string, started?: number, delay?: number,
   *   detail?: string | number, loop?: number, isFirstRepeat?: boolean, spreads?: number, depth: number}} Task */
  // biome-ignore lint/suspicious/noShadowRestrictedNames: these copies are meant to shadow what a page may replace
  const { URL, Map, WeakMap, WeakRef, Error, CustomEvent, InputEvent, StaticRange, Promise, performance } = window;
  const { apply } = Reflect;
  const now = Date.now;
  const { stringify } = JSON;
  const { debug } = console;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const then = Promise.prototype.then;
  const sourceOf = Function.prototype.toString;
  const microtask = queueMicrotask.bind(window);
  const currentEvent = Object.getOwnPropertyDescriptor(window, "event")?.get;
  const ANCESTRY = 60;
  const YOUNG_LOOP = 2200;
  const PROMISE_HOPS = 40;
  const POINTER_EVENTS = /^(mousedown|mouseup|pointerdown|drop)$/;
  // React listens for "invalid" on each field that it takes over.
  const ENTRY_EVENTS = /^(input|change|submit|invalid|keydown|keyup|mousedown|pointerdown)$/;
  const HOVER_EVENTS = ["over", "enter", "move", "out", "leave"].flatMap((end) => [`mouse${end}`, `pointer${end}`]);
  const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput", "textInput", "input", "selectionchange"];
  // These come with a paint or in a task whose cause cannot be followed.
  const LATE_EVENTS = [
    ...["scroll", "scrollend", "transitionend", "animationend", "selectionchange", "toggle", "close"],
    ...["message", "hashchange", "popstate", "load", "error"],
  ];
  /** So do the answers of these interfaces: of the methods that are named, or else of all. */
  const LATE_APIS = [
    ...["ResizeObserver", "IntersectionObserver", "MessagePort", "BroadcastChannel", "LockManager", "Geolocation"],
    ...["IDBFactory", "CacheStorage", "CookieStore", "FileReader", "Blob", "Clipboard", "SubtleCrypto"],
    ...[
      "Document startViewTransition",
      "HTMLCanvasElement toBlob",
      "HTMLImageElement decode",
      "History back forward go",
    ],
  ].map((line) => line.split(" "));
  /** These may work for any length of time with no sign of it. */
  const SILENT_APIS = [
    ...["IDBFactory open", "SubtleCrypto", "LockManager", "Geolocation", "Animation play", "AbortSignal timeout"],
    ...["AudioScheduledSourceNode start", "AudioBufferSourceNode start", "Atomics waitAsync"],
    "WebAssembly compile instantiate compileStreaming instantiateStreaming",
  ].map((line) => line.split(" "));

  // `performance` carries the messages, since document.open() wipes the listeners of a window.
  /** @param {Event} event */
  const tell = (event) => apply(dispatch, performance, [event]);
  if (!tell(new CustomEvent("surefoot:present", { cancelable: true }))) return;
  performance.addEventListener("surefoot:present", (event) => event.preventDefault());

  /** @type {Map<unknown, Task>} */
  const pending = new Map();
  /** @type {WeakMap<object, Task>} */
  const owners = new WeakMap();
  /** @type {Task | undefined} */
  let running;
  /** @type {Task | undefined} */
  let posted;
  let hops = 0;
  let watched = false;
  const BACKGROUND = { root: 0, depth: 0 };

  /** The task whose callback is running; anything else, such as a click, is a new root. @returns {Task} */
  function cause() {
    const event = currentEvent && apply(currentEvent, window, []);
    const source = event?.target;
    if (running) return running;
    if (source instanceof MessagePort && posted) return posted;
    if (source instanceof WebSocket || source instanceof EventSource || source instanceof Worker) {
      const asked = owners.get(source);
      return asked && now() - (asked.started ?? 0) < 2000 ? asked : BACKGROUND;
    }
    return (source && owners.get(source)) || { root: now(), depth: 0 };
  }

  /** Keeps `task` as the cause through the promise callbacks that follow. @param {Task} task */
  function enter(task) {
    const idle = !running;
    running = task;
    hops = PROMISE_HOPS;
    if (idle) microtask(hop);
  }

  function hop() {
    if (hops-- > 0) microtask(hop);
    else running = undefined;
  }

  /** A task with a twin among its ancestors is a loop: polling, a clock or an animation. A twin has the same
   * `mark` and `detail`; with the same mark alone, such as one function at changing delays, it takes several.
   * @param {string} kind @param {string} mark @param {string | number} [detail] @returns {Task} */
  function begin(kind, mark, detail = 0) {
    const parent = cause();
    const delay = typeof detail === "number" ? detail : 0;
    /** @type {Task} */
    const task = { root: parent.root, parent, kind, mark, detail, delay, started: now(), depth: parent.depth + 1 };
    let alike = 0;
    for (let above = task.parent; above && !task.loop; above = above.parent) {
      // A library hands each answer on through the same instant timer, which repeats nothing if the request did not.
      if (kind === "timer" && delay < 20 && above.kind === "request" && !above.loop) break;
      if (above.mark !== mark) continue;
      if (above.loop || above.detail === detail || ++alike >= (kind === "request" ? 8 : 2)) {
        task.loop = above.loop ?? above.started;
        task.isFirstRepeat = !above.loop && !alike;
      }
    }
    if (kind === "interval") task.loop ??= task.started;
    // Libraries pass all their work through one instant timer, so what follows that is not itself a repetition.
    const isInstant = kind === "frame" || (kind === "timer" && delay < 20);
    // A young loop may be a short wait before the real request; what an old one starts is background.
    const inherited =
      parent.spreads && (kind !== "request" || now() - parent.spreads > YOUNG_LOOP) ? parent.spreads : 0;
    task.spreads = inherited || (isInstant || task.isFirstRepeat ? 0 : task.loop);
    if (inherited) Object.assign(task, { loop: inherited, isFirstRepeat: false });
    if (task.depth > ANCESTRY) Object.assign(task, { parent: undefined, depth: 0 });
    return task;
  }

  /** @param {unknown} key */
  function end(key) {
    if (pending.delete(key) && watched) {
      watched = false;
      tell(new CustomEvent("surefoot:progress"));
    }
  }

  /** @param {any} owner @param {string} name @param {(original: Function, self: any, args: any[]) => any} around */
  function wrap(owner, name, around) {
    if (typeof owner[name] === "function") owner[name] = new Proxy(owner[name], { apply: around });
  }

  // A wait for the next paint is needless on a page that uses nothing which answers by then. One that is older than
  // this script may use anything, and may have any listener.
  const isWhole = document.readyState === "loading";
  let lateUntil = isWhole ? 0 : Infinity;
  performance.addEventListener("surefoot:is-prompt", (event) => {
    if (lateUntil < /** @type {CustomEvent} */ (event).detail) event.preventDefault();
  });
  performance.addEventListener("surefoot:knows-listeners", (event) => isWhole && event.preventDefault());
  // Long work is often cut into pieces that messages hand on, as when a script packs a workbook.
  let lastUnfollowed = 0;
  const noteUnfollowed = () => {
    lastUnfollowed = Math.max(lastUnfollowed, now());
  };
  window.addEventListener("message", noteUnfollowed, true);
  performance.addEventListener("surefoot:is-followed", (event) => {
    if (lastUnfollowed < /** @type {CustomEvent} */ (event).detail) event.preventDefault();
  });
  /** @param {string[][]} apis @param {() => void} note */
  function onUse(apis, note) {
    for (const [name, ...methods] of apis) {
      const api = /** @type {any} */ (window)[name];
      for (const owner of [api ?? {}, api?.prototype ?? {}]) {
        for (const method of methods.length ? methods : Object.keys(owner)) {
          if (!Object.getOwnPropertyDescriptor(owner, method)?.value) continue;
          wrap(owner, method, (original, self, args) => {
            note();
            return apply(original, self, args);
          });
        }
      }
    }
  }
  onUse(LATE_APIS, () => {
    lateUntil = Infinity;
    noteUnfollowed();
  });
  onUse(SILENT_APIS, () => {
    lastUnfollowed = Infinity;
  });

  /** @param {Function} callback */
  function identity(callback) {
    const source = apply(sourceOf, callback, []);
    // Every `await sleep()` hands over the same native function; only the call site tells them apart.
    return source.length < 60 ? source + new Error().stack : source;
  }

  /** @param {string} set @param {string} clear @param {"timer" | "interval" | "frame"} kind */
  function trackTimers(set, clear, kind) {
    const keyOf = (/** @type {unknown} */ id) => (kind === "frame" ? `${set} ${id}` : Number(id));
    wrap(window, set, (original, self, args) => {
      const callback = args[0];
      const delay = kind === "frame" ? 0 : Number(args[1]) || 0;
      const isCode = typeof callback !== "function";
      const task = begin(kind, isCode ? String(callback) : identity(callback), delay);
      const run = (/** @type {any[]} */ ...given) => {
        enter(task);
        if (kind !== "interval") end(key);
        return isCode ? undefined : apply(callback, window, given);
      };
      if (!isCode) args[0] = run;
      const id = apply(original, self, args);
      const key = keyOf(id);
      pending.set(key, task);
      // A string of code cannot be wrapped, so a twin timer marks its end.
      if (isCode && kind === "timer") apply(original, self, [run, delay]);
      return id;
    });
    wrap(window, clear, (original, self, args) => {
      // An interval that stops itself was waiting for something, and what it does next happens once.
      if (running?.kind === "interval" && running === pending.get(keyOf(args[0]))) running.spreads = 0;
      end(keyOf(args[0]));
      return apply(original, self, args);
    });
  }
  trackTimers("setTimeout", "clearTimeout", "timer");
  trackTimers("setInterval", "clearInterval", "interval");
  trackTimers("requestAnimationFrame", "cancelAnimationFrame", "frame");
  trackTimers("requestIdleCallback", "cancelIdleCallback", "frame");

  /** @param {unknown} url @param {unknown} body */
  function requestMark(url, body) {
    // Timestamps and random numbers only defeat caches.
    return `${url} ${typeof body === "string" ? body.slice(0, 500) : ""}`.replace(/\d{10,}/g, "");
  }

  /** @param {Task} task @param {Promise<unknown>} promise @param {(value: any) => void} [see] */
  function trackPromise(task, promise, see) {
    pending.set(task, task);
    const finish = () => {
      enter(task);
      end(task);
    };
    const kept = (/** @type {unknown} */ value) => {
      finish();
      see?.(value);
      return value;
    };
    const broken = (/** @type {unknown} */ error) => {
      finish();
      throw error;
    };
    return apply(then, promise, [kept, broken]);
  }

  /** Tells network/request_log.py what a request goes back to.
   * @param {Task} task @param {unknown} method @param {unknown} url @param {unknown} body */
  function announce(task, method, url, body, isOpaque = false) {
    // The browser reports a request, like a new tab or file, a moment later.
    lateUntil = Math.max(lateUntil, now());
    const address = URL.canParse(`${url}`, document.baseURI) && new URL(`${url}`, document.baseURI).href;
    const start = typeof body === "string" ? body.slice(0, 200) : "";
    const parts = [method, address, start].map((part) => stringify(`${part}`));
    debug(
      `surefoot:request [${parts},${now()},${task.root},${task.loop && !task.isFirstRepeat ? 1 : 0},${isOpaque},${performance.timeOrigin}]`,
    );
  }

  let lastRequest = { root: 0, started: 0 };
  /** @param {unknown} method @param {unknown} url
   * @param {unknown} body */
  function beginRequest(method, url, body, isOpaque = false) {
    const task = begin("request", `${url}`.replace(/\d+/g, ""), requestMark(url, body));
    if (task.root >= lastRequest.root) lastRequest = { root: task.root, started: task.started ?? 0 };
    announce(task, method, url, body, isOpaque);
    return task;
  }

  const isStream = (/** @type {string | null} */ type) => /event-stream|x-mixed-replace/.test(type ?? "");
  if (window.scheduler) {
    wrap(Object.getPrototypeOf(window.scheduler), "postTask", (original, self, args) =>
      trackPromise(begin("timer", identity(args[0]), Number(args[1]?.delay) || 0), apply(original, self, args)),
    );
  }
  /** The latest answers, in case a step captures one that the page leaves unread. @type {Response[]} */
  const answers = [];
  const readAll = Response.prototype.arrayBuffer;
  wrap(window, "fetch", (original, self, args) => {
    const task = beginRequest(
      args[1]?.method ?? args[0]?.method ?? "GET",
      args[0]?.url ?? args[0],
      args[1]?.body,
      args[1]?.mode === "no-cors",
    );
    return trackPromise(task, apply(original, self, args), (answer) => answers.push(answer) > 10 && answers.shift());
  });
  performance.addEventListener("surefoot:drain", (event) => {
    for (let index = answers.length - 1; index >= 0; index--) {
      const answer = answers[index];
      if (answer.url !== /** @type {CustomEvent} */ (event).detail || answer.bodyUsed || answer.body?.locked) continue;
      answers.splice(index, 1);
      // A copy, since the page may yet read its own.
      if (!isStream(answer.headers.get("content-type")))
        apply(then, apply(readAll, answer.clone(), []), [null, () => {}]);
    }
  });
  for (const name of ["text", "json", "blob", "arrayBuffer", "bytes", "formData"]) {
    wrap(Response.prototype, name, (original, self, args) =>
      trackPromise(
        begin(
          isStream(self.headers.get("content-type")) ? "reply" : "request",
          `body of ${cause().mark}`,
          cause().detail,
        ),
        apply(original, self, args),
      ),
    );
  }
  wrap(ReadableStreamDefaultReader.prototype, "read", (original, self, args) =>
    trackPromise(begin("reply", "stream"), apply(original, self, args)),
  );

  /** @type {WeakMap<object, unknown[]>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (original, self, args) => {
    end(self);
    opened.set(self, args);
    return apply(original, self, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, self, args) => {
    const task = beginRequest(opened.get(self)?.[0], opened.get(self)?.[1], args[0]);
    owners.set(self, task);
    const result = apply(original, self, args);
    if (self.readyState !== 4) {
      pending.set(self, task);
      apply(listen, self, [
        "progress",
        () => isStream(self.getResponseHeader("content-type")) && end(self),
        { once: true },
      ]);
      // A poller may have reopened the same object by the time that this fires.
      apply(listen, self, ["loadend", () => self.readyState !== 1 && end(self), { once: true }]);
    }
    return result;
  });

  /** @param {Function} original @param {any} self @param {any[]} args */
  function awaitReply(original, self, args) {
    const result = apply(original, self, args);
    const task = begin("reply", "message");
    owners.set(self, task);
    pending.set(self, task);
    apply(listen, self, ["message", () => end(self), { once: true }]);
    return result;
  }
  // In a dry run, what a step would send is dropped here, since no gate sees a socket's messages.
  let heldSince = Number.POSITIVE_INFINITY;
  performance.addEventListener("surefoot:hold", () => {
    heldSince = now();
  });
  wrap(WebSocket.prototype, "send", (original, self, args) => {
    const task = cause();
    if (task.root && !task.loop) announce(task, "WS", self.url, args[0]);
    return task.root >= heldSince && task.root < heldSince + 2000 ? undefined : awaitReply(original, self, args);
  });
  wrap(Worker.prototype, "postMessage", awaitReply);

  // React schedules its rendering through a message channel.
  wrap(MessagePort.prototype, "postMessage", (original, self, args) => {
    posted = cause();
    return apply(original, self, args);
  });

  /** Tells page/core/openings.py what a coming tab or file goes back to.
   * @param {"tab" | "file" | "page"} kind @param {unknown} url @param {string} [name] */
  function announceOpening(kind, url, name = "") {
    if (!URL.canParse(`${url}`, document.baseURI)) return;
    lateUntil = Math.max(lateUntil, now());
    const task = cause();
    let isRepeated = !task.root;
    for (let above = /** @type {Task | undefined} */ (task); above; above = above.parent) isRepeated ||= !!above.loop;
    const parts = [kind, new URL(`${url}`, document.baseURI).href.slice(0, 2000), name].map((part) => stringify(part));
    debug(`surefoot:opening [${parts},${task.root},${isRepeated ? 1 : 0}]`);
  }
  wrap(window, "open", (original, self, args) => {
    announceOpening("tab", args[0] || "about:blank");
    return apply(original, self, args);
  });
  wrap(HTMLElement.prototype, "click", (original, self, args) => {
    if (self instanceof HTMLAnchorElement && self.target && !self.isConnected) announceOpening("tab", self.href);
    return apply(original, self, args);
  });
  /** It is tracked like the page's own, so a step waits for it. */
  const later = setTimeout.bind(window);
  /** @param {MouseEvent} event */
  function onLinkClick(event) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const isModified = event.ctrlKey || event.metaKey || event.shiftKey || event.button === 1;
    if (!link?.href || event.button === 2 || !(link.target || isModified)) return;
    announceOpening("tab", link.href);
    // The browser itself announces only a tab that the link asks for. A later listener may yet call this one off.
    if (!link.target && link.href.startsWith("http"))
      later(() => event.defaultPrevented || debug("surefoot:tab-is-coming"));
  }
  window.addEventListener("click", onLinkClick, true);
  window.addEventListener("auxclick", onLinkClick, true);
  window.addEventListener("formdata", ({ target: form }) => {
    if (form instanceof HTMLFormElement)
      announceOpening(form.hasAttribute("target") ? "tab" : "page", form.getAttribute("action") ?? "");
  });
  window.navigation?.addEventListener("navigate", ({ destination, downloadRequest, formData }) => {
    if (downloadRequest !== null) announceOpening("file", destination.url, downloadRequest);
    else if (!destination.sameDocument && !formData) announceOpening("page", destination.url);
  });
  const iframes = document.getElementsByTagName("iframe");
  /** @type {WeakMap<Element, string>} */
  const sources = new WeakMap();
  const frameObserver = new MutationObserver(() => {
    for (let index = 0; index < iframes.length; index++) {
      const { src } = iframes[index];
      if (src && sources.get(iframes[index]) !== src) announceOpening("page", src);
      sources.set(iframes[index], src);
    }
  });
  // Not sooner, since the parser would report every node.
  window.addEventListener("DOMContentLoaded", () =>
    frameObserver.observe(document, { subtree: true, childList: true, attributeFilter: ["src"] }),
  );

  performance.addEventListener("surefoot:tasks", () => {
    let lines = `sent ${lastRequest.root} ${lastRequest.started} 0 0 0 0\n`;
    pending.forEach((task) => {
      const ends = task.kind === "interval" && task.mark?.includes("clearInterval");
      lines += `${task.kind} ${task.root} ${task.started} ${task.delay} ${task.loop ?? 0} ${task.isFirstRepeat ? 1 : 0} ${ends ? 1 : 0}\n`;
    });
    watched = true;
    tell(new CustomEvent("surefoot:tasks-are", { detail: lines }));
  });

  /** @type {Record<string, WeakRef<Node>[]>} */
  const found = { root: [], click: [], wheel: [], entry: [], pointer: [], hover: [], keys: [] };
  const kinds = Object.keys(found);
  /** @param {string} kind @param {Node} node */
  function report(kind, node) {
    // A page that nobody looks at must not gather these for ever.
    if (found[kind].push(new WeakRef(node)) > 100_000) found[kind].splice(0, 50_000);
  }
  wrap(Element.prototype, "attachShadow", (original, self, args) => {
    const root = apply(original, self, args);
    if (root.mode === "closed") report("root", root);
    return root;
  });
  /** @param {any} target @param {string} type */
  function noteListener(target, type) {
    const isElement = target instanceof Element;
    if (LATE_EVENTS.includes(type) && (isElement || (type !== "load" && type !== "error"))) lateUntil = Infinity;
    if (isElement && (type === "click" || type === "dblclick")) report("click", target);
    else if (isElement ? ENTRY_EVENTS.test(type) : target === document && type === "click") report("entry", target);
    if (isElement && POINTER_EVENTS.test(type)) report("pointer", target);
    const node = isElement ? target : !target || target === window || target === document ? document : target.host;
    const kind = HOVER_EVENTS.includes(type) ? "hover" : KEY_EVENTS.includes(type) ? "keys" : "";
    if (node && kind) report(kind, node);
    else if (node && (type === "wheel" || type === "mousewheel")) {
      const scroller = node === document ? document.documentElement : node;
      if (scroller) report("wheel", scroller);
    }
  }
  wrap(EventTarget.prototype, "addEventListener", (original, self, args) => {
    noteListener(self, args[0]);
    return apply(original, self, args);
  });
  for (const owner of [window, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of ["click", "wheel", ...HOVER_EVENTS, ...KEY_EVENTS, ...LATE_EVENTS]) {
      const handler = Object.getOwnPropertyDescriptor(owner, `on${type}`);
      if (!handler) continue;
      wrap(handler, "set", (original, self, args) => {
        if (args[0]) noteListener(self, type);
        return apply(original, self, args);
      });
      Object.defineProperty(owner, `on${type}`, handler);
    }
  }
  performance.addEventListener("surefoot:nodes", () => {
    for (const kind of kinds) {
      const batch = found[kind].splice(0);
      for (let index = 0; index < batch.length; index++) {
        const node = batch[index].deref();
        if (!node) continue;
        // A range is the one part of an event that reaches another world without being retargeted.
        const range = new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: 0 });
        tell(new InputEvent("surefoot:node-is", { data: kind, targetRanges: [range] }));
      }
    }
  });
})();
