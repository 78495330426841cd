// Numbers by which Python holds on to elements between calls.

/** @type {Map<number, WeakRef<Element>>} */
const heldByNumber = new Map();
/** @type {WeakMap<Element, number>} */
const numberOfHeld = new WeakMap();
const releaseHandle = new FinalizationRegistry((/** @type {number} */ number) => heldByNumber.delete(number));
let lastHandle = 0;

/** The element has left the page. */
export class Detached extends Error {}

/** @param {Element} element */
export function hold(element) {
  let number = numberOfHeld.get(element);
  if (!number) {
    number = ++lastHandle;
    numberOfHeld.set(element, number);
    heldByNumber.set(number, new WeakRef(element));
    releaseHandle.register(element, number);
  }
  return number;
}

/** @param {number} number */
export function held(number) {
  const element = heldByNumber.get(number)?.deref();
  if (!element?.isConnected) throw new Detached();
  return element;
}
