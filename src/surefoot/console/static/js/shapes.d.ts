// The API's answers, as far as the page uses them. /openapi.json has them whole.

export type RunStatus = "queued" | "running" | "ok" | "failed" | "invalid" | "unknown" | "waiting" | "skipped";

export interface RunError {
  reason: string;
  message: string;
  step: number | null;
  candidates: string[];
  file: string | null;
  line: number | null;
}

export interface Run {
  run: string;
  flow: string | null;
  version: number | null;
  status: RunStatus;
  error: RunError | null;
  inputs: Record<string, string>;
  worker: string | null;
  needs_person: boolean;
  schedule: string | null;
  chain_run: string | null;
  batch: string | null;
  row: number | null;
  queued_at: string | null;
  started_at: string;
  ended_at: string | null;
  cancelled_at: string | null;
  closed_at: string | null;
  seconds: number | null;
  dry_run: boolean;
  would_send: { method: string; url: string; fields: [string, string][] }[];
}

export interface RunDetails extends Run {
  form: FlowInput[];
  outputs: Record<string, unknown>;
  notes: string[];
  heals: Heal[];
  intents: Intent[];
  events: { kind: string; text: string; at: string; actor: string | null }[];
  started_by: string | null;
  headline: string | null;
  advice: string | null;
  failed_position: number | null;
  files: { name: string; bytes: number }[];
  screenshot: string | null;
  rows: Partial<Record<RunStatus, number>> | null;
  rows_not_run: number;
  rows_sent_earlier: number[];
  held_by: string | null;
  cells: Record<string, string> | null;
  reading_options: Record<string, string | number | string[]> | null;
  steps: number;
  model_calls: number;
  cost: number | null;
}

export interface BatchPreview {
  table: {
    sheet: string | null;
    encoding: string | null;
    header_row: number;
    headers: string[];
    count: number;
    rows: { line: number; cells: string[] }[];
    left_out_count: number;
    left_out: { line: number; kind: string; text: string }[];
  };
  columns: Record<string, string>;
  runs: number;
}

export interface OnceKey {
  flow: string;
  key: string | null;
  site: string | null;
  run: string;
  row: number | null;
  step: string;
  outcome: "confirmed" | "in_doubt";
  recorded_at: string;
}

export interface Heal {
  step: number;
  was: string;
  now: string;
  by: string;
  state: "kept" | "dropped" | "proposed";
  evidence: string;
}

export interface Intent {
  number: number;
  step: string;
  outcome: "confirmed" | "refused" | "not_sent" | "in_doubt";
  settled_by: string | null;
}

export interface Dialog {
  kind: string;
  message: string;
  accepted: boolean;
}

export interface Step {
  id: number;
  number: number;
  position: number;
  step: string;
  stage: string | null;
  status: "ok" | "failed" | "unknown";
  error: RunError | null;
  arguments: { value?: unknown };
  url: string;
  change: string;
  output: unknown;
  dialogs: Dialog[];
  tabs: string[];
  downloads: string[];
  requests: { method: string; url: string; status: number | null; failure: string | null }[];
  console_errors: string[];
  notes: string[];
  heals: Heal[];
  view: string | null;
  screenshot: string | null;
  seconds: number;
}

export interface ModelCall {
  id: number;
  step: number;
  prompt: string;
  prompt_version: string;
  model: string;
  input: string;
  output: string;
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
  seconds: number;
  error: string | null;
}

export interface Figures {
  runs: number;
  ok: number;
  success_rate: number | null;
  median_seconds: number | null;
  p95_seconds: number | null;
  cost: number | null;
  mean_cost: number | null;
}

export interface Group {
  key: string | null;
  first_at: string | null;
  total: Figures;
  series: Figures[];
}

export interface Statistics {
  periods: string[];
  overall: Group;
  groups: Group[];
  versions: Record<string, string>;
}

export interface FlowActivity {
  flow: string;
  runs: number;
  ok: number;
  last_started_at: string;
}

export interface FlowInput {
  name: string;
  default: string | null;
  secret: boolean;
  description: string | null;
  required: boolean;
  label: string | null;
  type: "text" | "number" | "date" | "choice" | "file";
  choices: [string, string][];
  min: string | null;
  max: string | null;
  accept: string[];
}

export interface FlowOutput {
  name: string;
  kind: "text" | "rows" | "file";
  columns: string[];
}

export interface FileDiff {
  file: string;
  change: "added" | "removed" | "changed";
  lines: string[];
}

export interface FlowProblem {
  file: string | null;
  line: number | null;
  message: string;
}

export interface FlowVersion {
  name: string;
  version: number;
  entry: string;
  files: string[];
  description: string | null;
  inputs: FlowInput[];
  published_at: string;
  published_by: string | null;
  id: string;
  is_retired: boolean;
}

export interface Schedule {
  name: string;
  cron: string;
  timezone: string;
  flow: string | null;
  version: number | null;
  chain: string | null;
  missed: string;
  inputs: Record<string, string>;
  settings: object;
  retries: number;
  backoff: number;
  notify: string[];
  language: string;
  paused: boolean;
  next_times: string[];
  last_run: string | null;
  last_status: RunStatus | null;
  note: string | null;
}

export interface Link {
  name: string;
  flow: string;
  version: number | null;
  inputs: Record<string, string>;
  each: string | null;
  columns: Record<string, string>;
  on_error: "stop" | "continue";
  always: boolean;
}

export interface Chain {
  id: string;
  name: string;
  description: string | null;
  inputs: Record<string, { default: string | null; secret: boolean; description: string | null }>;
  links: Link[];
  version: number;
  saved_at: string | null;
  saved_by: string | null;
  is_retired: boolean;
  form: FlowInput[];
}

export interface ChainRun {
  id: string;
  chain: string;
  status: RunStatus;
  error: string | null;
  started_at: string;
  is_closed: boolean;
  links: { name: string; run: string | null; status: RunStatus | null }[];
}

export interface InboxItem {
  id: number;
  kind: "approve_step" | "approve_heal" | "question" | "unknown" | "takeover" | "held";
  run: string;
  row: number | null;
  flow: string;
  inputs: Record<string, string>;
  text: string;
  options: string[];
  screenshot: string | null;
  is_live: boolean;
  asked_at: string;
  seconds_left: number | null;
}

export interface LiveFrame {
  number: number;
  jpeg: string;
  width: number;
  height: number;
  url: string;
  dialog: Dialog | null;
  default_text: string;
  wants_files: "one" | "several" | null;
  early_returns: number;
}

export interface Gesture {
  kind: "move" | "down" | "up" | "wheel" | "key" | "text" | "accept" | "dismiss";
  x?: number;
  y?: number;
  button?: string;
  clicks?: number;
  dx?: number;
  dy?: number;
  text?: string;
}

export interface TokenEntry {
  name: string;
  role: "viewer" | "operator" | "admin";
  created_at: string;
  revoked_at: string | null;
}

export interface AuditEntry {
  id: number;
  actor: string;
  text: string;
  target: Record<string, string>;
  at: string;
}

export interface WorkerEntry {
  id: string;
  host: string;
  pid: number;
  slots: number;
  state: "running" | "draining" | "stopped" | "lost";
  runs: string[];
  browser_megabytes: number | null;
  problem: string | null;
  started_at: string;
  seen_at: string;
}

export interface SiteLimit {
  host: string;
  concurrency: number | null;
  rate: string | null;
}
