// Added to the end of a task's page. It starts one episode, and tells the server how that begins and ends.

/**
 * @typedef {object} Core
 * @property {number} EPISODE_MAX_TIME
 * @property {(mode: string) => void} setDataMode
 * @property {() => void} startEpisodeReal
 * @property {(...reward: unknown[]) => void} endEpisode
 * @property {() => string | {utterance: string}} getUtterance
 *
 * @typedef {object} MiniWoB
 * @property {Core} core
 * @property {{seedrandom: (seed: number) => void}} Math
 * @property {boolean} WOB_DONE_GLOBAL
 * @property {number} WOB_RAW_REWARD_GLOBAL
 */

{
  const page = /** @type {MiniWoB} */ (/** @type {unknown} */ (window));
  const seed = Number(document.currentScript?.dataset.seed);
  const HOUR = 3600e3;

  /**
   * Synchronous, so that the server knows before the step that caused it is over.
   * @param {object} news
   */
  const tell = (news) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/episode", false);
    request.send(JSON.stringify(news));
  };

  /** @param {string} selector */
  const hide = (selector) => {
    document.head.appendChild(document.createElement("style")).textContent = `${selector} {display: none !important}`;
  };

  /** The same for every reward, so that the agent's claim owes nothing to it. */
  const drawCurtain = () => {
    hide("body > :not(#curtain)");
    const curtain = document.body.appendChild(document.createElement("p"));
    Object.assign(curtain, { id: "curtain", textContent: "This task has ended." });
  };

  hide("#reward-display, #click-canvas, #sync-task-cover");
  // After the task's own handler, which prepares the page.
  addEventListener("load", () => {
    const { core } = page;
    const endEpisode = core.endEpisode;
    core.endEpisode = (...reward) => {
      const wasDone = page.WOB_DONE_GLOBAL;
      endEpisode(...reward);
      if (wasDone || !page.WOB_DONE_GLOBAL) return;
      tell({ reward: page.WOB_RAW_REWARD_GLOBAL });
      drawCurtain();
    };
    core.setDataMode("train");
    core.EPISODE_MAX_TIME = HOUR;
    page.Math.seedrandom(seed);
    core.startEpisodeReal();
    // Some tasks add the answer's fields, which are not for the agent.
    const task = core.getUtterance();
    tell({ utterance: typeof task === "string" ? task : task.utterance });
  });
}
