// What Python can ask about tables.
import { drainResponse } from "../core/bridge.js";
import { headersCalled } from "./candidates.js";
import { hasOpenRequest, hasWorkAhead } from "./loading.js";
import { findPager, isAmongRows, isSpent, looksPressable } from "./pager.js";
import { afterTurn, beforeTurn, beginSweep, endSweep, keepTurned, mayTurnByWheel, sweepOn } from "./read-page.js";

export const TABLE_COMMANDS = {
  ...{ beginSweep, sweepOn, endSweep, hasOpenRequest, hasWorkAhead, headersCalled },
  ...{ mayTurnByWheel, beforeTurn, afterTurn, keepTurned },
  ...{ findPager, isAmongRows, isSpent, looksPressable, drainResponse },
};
