// Measurements that are remembered for the length of one command.

/** @type {Map<unknown, unknown>[]} */
const memories = [];

/** Remembers a function's answers until `forget`.
 * @template K, V @param {(key: K) => V} compute @returns {(key: K) => V} */
export function memo(compute) {
  const answers = new Map();
  memories.push(answers);
  return (key) => {
    let answer = answers.get(key);
    if (answer === undefined) {
      answer = compute(key);
      answers.set(key, answer);
    }
    return answer;
  };
}

/** The page may have changed: measure afresh. */
export function forget() {
  for (const answers of memories) if (answers.size) answers.clear();
}
