// What Python can ask about fields, drop-downs and calendars.

import { settleQuickPart } from "../wait/settle.js";
import { readCalendar } from "./calendar.js";
import { editorIn, editorOfPrompt, isCellFocused, notePrompt } from "./cells.js";
import { gripOf, itemBox, itemsAtRest, noteBeforeDrop, noteOrder, orderOutcome, scaleOf, spotUnder } from "./drag.js";
import {
  blur,
  caretOf,
  dateFormatHints,
  editableBody,
  fileInputOver,
  focusedField,
  inspect,
  listChoices,
  listedFor,
  nativePickerOf,
  pinAndBlur,
  readOut,
  remover,
  reveal,
  setPicker,
  setSelect,
  suggestions,
  wayOut,
} from "./fields.js";
import { dropFiles, saveBlob, setFiles, uploadOutcome, watchUpload } from "./files.js";
import {
  bestMatches,
  confirmButton,
  hasConfirmButton,
  listedBelow,
  listOptions,
  scrollOptions,
  wheelSpot,
} from "./options.js";
import { expectPopup, pinPopup, unpinPopup } from "./popups.js";
import { beginSelection, endSelection, planSelection, selectedText, selectionEdge } from "./selection.js";
import { readClock } from "./time-picker.js";

export const WIDGET_COMMANDS = {
  settleQuickPart,
  ...{ blur, confirmButton, editableBody, expectPopup, fileInputOver, focusedField, inspect, itemBox, listOptions },
  ...{ readCalendar, readClock, readOut, remover, scrollOptions, setPicker, setSelect, suggestions, wayOut, wheelSpot },
  ...{ caretOf, listedFor, pinAndBlur, pinPopup, reveal, unpinPopup },
  ...{ dropFiles, hasConfirmButton, saveBlob, setFiles, uploadOutcome, watchUpload },
  ...{ dateFormatHints, editorOfPrompt, editorIn, isCellFocused, listChoices, listedBelow, nativePickerOf, notePrompt },
  ...{ gripOf, noteBeforeDrop, itemsAtRest, noteOrder, orderOutcome, scaleOf, spotUnder },
  ...{ beginSelection, endSelection, planSelection, selectedText, selectionEdge },
  /** @param {string[]} texts @param {string} wanted */
  matching: (texts, wanted) => bestMatches(texts, (text) => [text], wanted),
};
