// What Python can ask about fields, drop-downs and calendars.
import { readCalendar, readClock } from "./calendar.js";
import {
  blur,
  editableBody,
  fileInputOver,
  focusedField,
  inspect,
  itemBox,
  readOut,
  remover,
  setPicker,
  setSelect,
  suggestions,
  wayOut,
} from "./fields.js";
import { bestMatches, confirmButton, listOptions, scrollOptions, wheelSpot } from "./options.js";
import { expectPopup } from "./popups.js";

export const WIDGET_COMMANDS = {
  ...{ blur, confirmButton, editableBody, expectPopup, fileInputOver, focusedField, inspect, itemBox, listOptions },
  ...{ readCalendar, readClock, readOut, remover, scrollOptions, setPicker, setSelect, suggestions, wayOut, wheelSpot },
  /** @param {string[]} texts @param {string} wanted */
  matching: (texts, wanted) => bestMatches(texts, (text) => [text], wanted),
};
