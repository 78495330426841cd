// CSS selectors for kinds of element.

export const FIELDS =
  "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea, " +
  "[contenteditable]:not([contenteditable=false]), [role=textbox], [role=searchbox], [role=spinbutton], " +
  "[role=combobox], [role=slider], [role=checkbox], [role=radio], [role=switch]";

export const CONTROLS =
  `${FIELDS}, a[href], area[href], button, input:not([type=hidden]), summary, [role=button], [role=link], ` +
  "[role=tab], [role^=menuitem], [role=option], [role=treeitem], [role=listbox]";

export const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
export const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
export const DIALOGS = "dialog, [role=dialog], [role=alertdialog]";
export const VALUE_BUTTONS = "input[type=submit], input[type=button], input[type=reset]";
export const SUBMITTERS = "button:not([type=button], [type=reset]), input[type=submit], input[type=image]";
export const BUTTONS = "button, [role=button], input[type=submit], input[type=button], input[type=image]";
export const EDITABLE = "[contenteditable]:not([contenteditable=false])";
