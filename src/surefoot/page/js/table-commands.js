// What Python can ask about tables.
import { drainResponse } from "./bridge.js";
import { findPager, isAmongRows, isSpent, looksPressable } from "./pager.js";
import { afterTurn, beforeTurn, beginSweep, endSweep, keepTurned, mayTurnByWheel, sweepOn } from "./sweep.js";
import { headersCalled } from "./table-candidates.js";
import { hasOpenRequest, hasWorkAhead } from "./table-loading.js";

export const TABLE_COMMANDS = {
  ...{ beginSweep, sweepOn, endSweep, hasOpenRequest, hasWorkAhead, headersCalled },
  ...{ mayTurnByWheel, beforeTurn, afterTurn, keepTurned },
  ...{ findPager, isAmongRows, isSpent, looksPressable, drainResponse },
};
