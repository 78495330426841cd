// What Python can ask about tables.
import { drainResponse } from "../core/bridge.js";
import { headersCalled } from "./columns.js";
import { hasOpenRequest, hasWorkAhead } from "./loading.js";
import { isPagerDisabled, looksPressable } from "./page-numbers.js";
import { findPager, isAmongRows } from "./pager.js";
import {
  afterTurn,
  beforeTurn,
  beginReading,
  continueReading,
  endReading,
  keepTurned,
  mayTurnByWheel,
} from "./read-page.js";

export const TABLE_COMMANDS = {
  ...{ beginReading, continueReading, endReading, hasOpenRequest, hasWorkAhead, headersCalled },
  ...{ mayTurnByWheel, beforeTurn, afterTurn, keepTurned },
  ...{ findPager, isAmongRows, isPagerDisabled, looksPressable, drainResponse },
};
