// The statuses and reasons that a run can have. A test holds these lists against the API's.

export const STATUSES = ["queued", "running", "ok", "failed", "invalid", "unknown", "waiting"];

/** @type {Record<string, string>} */
export const REASONS = {
  not_found: "Nothing has that name",
  ambiguous: "Several things have that name",
  hidden: "A person could not see it",
  covered: "Something else would get the click",
  disabled: "It is disabled or read-only",
  rejected: "The site did not take it",
  unexpected: "The page was not as expected",
  navigation: "The page did not load",
  blocked: "A rule forbids it",
  timeout: "It did not finish in time",
  crashed: "The page or the browser broke",
  interrupted: "The run was cut short",
  invalid: "Something is written wrongly",
  model: "The model gave no usable answer",
  needs_person: "Only a person can go on",
  stale: "The page changed after its picture was taken",
};
