// Runs in the page's own world, since nothing else tells a script that closes the window or goes back from a person.
(() => {
  const { apply } = Reflect;
  const { Event, performance } = window;
  const { dispatchEvent } = EventTarget.prototype;
  /** @param {any} owner @param {string} method @param {string} news */
  const announce = (owner, method, news) => {
    owner[method] = new Proxy(owner[method], {
      apply(original, self, given) {
        apply(dispatchEvent, performance, [new Event(`surefoot:${news}`)]);
        return apply(original, self, given);
      },
    });
  };
  announce(window, "close", "closing");
  for (const method of ["back", "forward", "go"]) announce(History.prototype, method, "traversing");
})();
