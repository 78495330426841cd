// What Python can ask about tables.
import { findPager, isAmongRows, isSpent, looksPressable } from "./pager.js";
import { beginSweep, endSweep, sweepOn } from "./sweep.js";
import { headersCalled } from "./table-candidates.js";
import { hasOpenRequest, hasWorkAhead } from "./table-loading.js";

export const TABLE_COMMANDS = {
  ...{ beginSweep, sweepOn, endSweep, hasOpenRequest, hasWorkAhead, headersCalled },
  ...{ findPager, isAmongRows, isSpent, looksPressable },
};
