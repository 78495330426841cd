// Runs in the page's own world, since nothing else tells a window that closes itself from one that a person closes.
(() => {
  const { apply } = Reflect;
  const { Event, performance } = window;
  const { dispatchEvent } = EventTarget.prototype;
  window.close = new Proxy(window.close, {
    apply(close, self, given) {
      apply(dispatchEvent, performance, [new Event("surefoot:closing")]);
      return apply(close, self, given);
    },
  });
})();
