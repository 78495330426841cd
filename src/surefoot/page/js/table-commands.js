// What Python can ask about tables.
import { findPager, isPressable, isSpent } from "./pager.js";
import { hasOtherRows, readTable, scrollRows } from "./rows.js";

export const TABLE_COMMANDS = { findPager, hasOtherRows, isPressable, isSpent, readTable, scrollRows };
