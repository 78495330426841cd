// For the page's own world, before a `download` step's click. The browser's save dialog cannot be answered, so what
// the page writes to the chosen file becomes an ordinary download.
(() => {
  /** @param {(content: Blob) => void} save */
  function writable(save) {
    let content = new Blob();
    let position = 0;
    const upTo = (/** @type {number} */ size) => [
      content.slice(0, size),
      new Uint8Array(Math.max(0, size - content.size)),
    ];
    /** @param {any} chunk */
    const take = (chunk) => {
      const command = chunk instanceof Blob || !chunk.type ? { type: "write", data: chunk } : chunk;
      position = command.position ?? position;
      if (command.type === "truncate") {
        content = new Blob(upTo(command.size));
        position = Math.min(position, command.size);
      } else if (command.type === "write") {
        const data = new Blob([command.data]);
        content = new Blob([...upTo(position), data, content.slice(position + data.size)]);
        position += data.size;
      }
    };
    const stream = new WritableStream({ write: take, close: () => save(content) });
    const write = async (/** @type {unknown} */ chunk) => take(chunk);
    return Object.assign(stream, {
      write,
      seek: (/** @type {number} */ to) => write({ type: "seek", position: to }),
      truncate: (/** @type {number} */ size) => write({ type: "truncate", size }),
    });
  }

  /** @param {{suggestedName?: string}} [options] */
  async function showSaveFilePicker(options) {
    const name = options?.suggestedName || "download";
    const save = (/** @type {Blob} */ content) => {
      const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
    };
    const granted = async () => "granted";
    const createWritable = async () => writable(save);
    return { kind: "file", name, createWritable, queryPermission: granted, requestPermission: granted };
  }

  /** @param {Window} view */
  function install(view) {
    try {
      if ("showSaveFilePicker" in view) view.showSaveFilePicker = showSaveFilePicker;
    } catch {
      // A frame of another origin may not open the dialog anyway.
    }
    for (let index = 0; index < view.length; index++) install(view[index]);
  }
  install(window);
})();
