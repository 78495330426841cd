// A node that another window made keeps that window's prototypes, so `instanceof` would not know it here.

/** For popups and frames, whose opener or parent may build their content. It only affects this isolated world. */
export function recogniseAdoptedNodes() {
  if (window === window.top && !window.opener) return;
  Object.defineProperty(Node, Symbol.hasInstance, {
    configurable: true,
    /** @this {Function} @param {unknown} value */
    value(value) {
      if (typeof value !== "object" || value === null) return false;
      if (value instanceof Object) return Object.prototype.isPrototypeOf.call(this.prototype, value);
      for (let kind = Object.getPrototypeOf(value); kind; kind = Object.getPrototypeOf(kind))
        if (kind[Symbol.toStringTag] === this.name) return true;
      return false;
    },
  });
}
