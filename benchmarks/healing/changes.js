// Changes a page as a new release might, and tells the server which control each input reached.

/** @param {{selector: string, seed: number, changes: string[], name: string}} plan */
window.changePage = ({ selector, seed, changes, name }) => {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return state / 2 ** 32;
  };
  const token = () => `x${Math.floor(random() * 1e9).toString(36)}`;
  const target = document.querySelector(selector);
  const isField = target.matches("select, textarea, input:not([type=submit])");
  const label = isField ? target.labels[0] : null;
  const controls = [...document.querySelectorAll("a, button, input:not([type=hidden]), select, textarea")];
  const hasControl = (element) => controls.some((control) => element.contains(control));
  let row = target;
  while (![...row.parentElement.children].some((other) => other !== row && hasControl(other))) row = row.parentElement;

  const kinds = {
    ids() {
      for (const control of controls.filter((one) => one.id)) {
        const id = token();
        for (const own of [...(control.labels ?? [])]) own.htmlFor = id;
        control.id = id;
      }
    },
    classes() {
      for (const control of controls) control.className = token();
    },
    order() {
      const rows = [...row.parentElement.children].filter(hasControl);
      const places = rows.map((one) => one.parentNode.insertBefore(document.createComment(""), one));
      const shuffled = rows.map((one) => [random(), one]).sort((a, b) => a[0] - b[0]);
      for (const [at, [, one]] of shuffled.entries()) places[at].replaceWith(one);
    },
    wrappers() {
      for (const control of controls.filter((one) => one === target || random() < 0.5)) {
        const wrapper = document.createElement(random() < 0.5 ? "span" : "div");
        control.replaceWith(wrapper);
        wrapper.append(control);
      }
    },
    rename() {
      if (target.matches("input[type=submit]")) target.value = name;
      else (label ?? target).textContent = name;
    },
    remove() {
      label?.remove();
      target.remove();
    },
    handOver() {
      const heirs = controls.filter((one) => one.localName === target.localName && one !== target);
      const heir = heirs.find((one) => target.compareDocumentPosition(one) & 4) ?? heirs.at(-1);
      if (!heir) return kinds.remove();
      for (const own of [...(heir.labels ?? [])]) own.htmlFor = target.id || heir.id;
      Object.assign(heir, { id: target.id || heir.id, className: target.className });
      kinds.remove();
    },
  };
  for (const change of changes) kinds[change]();

  const told = new Set();
  for (const type of ["click", "input"]) {
    const tell = (event) => {
      const what = target.contains(event.target) ? "meant" : "other";
      if (!told.has(what)) record(what);
      told.add(what);
      if (type === "click" && !isField) event.preventDefault();
    };
    window.addEventListener(type, tell, true);
  }
};
