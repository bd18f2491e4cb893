// The reports that the page reads. /v1/openapi.json describes them in full.

export type Value = number | string | boolean;
export type Settings = Record<string, Value>;
export type Problem = Record<string, number>;
export type Metrics = Record<string, number>;
export type Status = "ok" | "compile_error" | "unsupported" | "crash" | "timeout" | "wrong_result";

export interface Interval {
  low: number;
  high: number;
}

interface Heading {
  kernel: string;
  version: string;
  problem: Problem;
}

export interface KernelEntry {
  name: string;
  version: string;
  versions: string[];
  problems: Problem[];
  measurements: number;
}

export interface Kernels {
  kernels: KernelEntry[];
  suite: string[];
}

export interface Platform {
  name: string;
  backend: string;
  device: string;
  compiler: string;
  compiler_major: number;
  flags: string[];
  cores: number;
  agents: number;
}

export interface Cell {
  source: string;
  destination: string;
  status: "measured" | "failed" | "missing";
  efficiency: number | null;
  raw_efficiency: number | null;
  interval: Interval | null;
  near_tie_range: Interval | null;
  settings: Settings;
  dropped: string[];
  defaulted: string[];
  equivalent: string[];
  reason: string | null;
  source_searched: number | null;
  destination_searched: number | null;
  kernels: number;
}

export interface Matrix extends Heading {
  platforms: string[];
  without_best: string[];
  bests: Record<string, Settings>;
  best_time_ns: Record<string, number>;
  cells: Cell[];
  by_destination: Record<string, number | null>;
  by_source: Record<string, number | null>;
  score: number | null;
  scored_cells: number;
  by_kernel: Record<string, { score: number | null; scored_cells: number; cells: number }>;
}

export interface Move {
  action: "keep" | "switch" | "retune" | "measure";
  efficiency: number | null;
  near_tie: { settings: Settings; source_efficiency: number; efficiency: number } | null;
  causes: { parameter: string; loss: number | null }[];
}

export interface Advice {
  threshold: number;
  moves: Move[];
}

export interface Measurement {
  id: number;
  platform: string;
  settings: Settings;
  status: Status;
  time_ns: number | null;
  samples_ns: number[];
  message: string;
  metrics: Metrics;
  round: number | null;
  outdated: boolean;
}

export interface MeasurementPage {
  total: number;
  next: number | null;
  measurements: Measurement[];
}

export interface Best {
  settings: Settings;
  time_ns: number | null;
  default_time_ns: number | null;
  gain: number | null;
  gain_interval: Interval | null;
  metrics: Metrics;
  default_metrics: Metrics;
}

export interface SampledPoint {
  values: (Value | null)[];
  status: Status;
  time_ns: number | null;
}

export interface Failure {
  status: Status;
  message: string;
  settings: Settings;
}

export interface PlatformSummary {
  platform: string;
  points: number;
  space: number | null;
  counts: Partial<Record<Status, number>>;
  best: Best | null;
  histogram: number[];
  median_time_ns: number | null;
  improvements: { evaluation: number; time_ns: number }[];
  sample: SampledPoint[];
  failures: (Failure & { points: number })[];
}

export interface Summary extends Heading {
  parameters: string[];
  platforms: PlatformSummary[];
}

export interface ParameterEffect {
  name: string;
  importance: number | null;
  distinct_values: number;
  values: { value: Value | null; points: number; failed: number; best_efficiency: number }[];
}

export interface PlatformExplanation {
  platform: string;
  points: number;
  exact: boolean;
  fit: number | null;
  reason: string | null;
  parameters: ParameterEffect[];
}

export interface Explanation {
  platforms: PlatformExplanation[];
}

export interface ImplementationScore {
  name: string;
  score: number;
  harmonic: number;
  coverage: { supported: number; platforms: number };
  efficiency: Record<string, number | null>;
}

export interface Efficiency {
  application: string;
  baseline: string;
  platforms: string[];
  implementations: ImplementationScore[];
  without_baseline: string[];
}

export interface PortableChoice {
  settings: Settings;
  efficiency: Record<string, number>;
  mean: number;
  worst: number;
  unconfirmed: string[];
}

export interface Portable {
  threshold: number;
  platforms: string[];
  without_best: string[];
  candidates: number;
  by_mean: PortableChoice | null;
  by_worst_case: PortableChoice | null;
  cover: { settings: Settings; efficiency: Record<string, number> }[];
  cover_is_minimal: boolean;
}

export type Roofs = Partial<Record<"bandwidth" | "fp32" | "fp64", number>>;

export interface Rate {
  kernel: string;
  problem: Problem;
  platform: string;
  device: string;
  time_ns: number;
  bytes: number | null;
  flops: number | null;
  roofline_time_ns: number | null;
}

export interface SweepResult {
  platform: string;
  problem: Problem;
  state: "queued" | "leased" | "done" | "failed" | "cancelled";
  error: string | null;
  phase: string;
  planned: number;
  counts: Partial<Record<Status, number>>;
  fastest_ns: number | null;
  seconds_left: number | null;
  time_ns: number | null;
  gain: number | null;
}

export interface Sweep {
  id: number;
  kernel: string;
  version: string;
  state: "running" | "waiting" | "done" | "failed" | "cancelled";
  submitted_at: string;
  submitted_by: string;
  results: SweepResult[];
  cross_applying: string[];
  unserved: string[];
  warnings: string[];
}

export interface Agent {
  node: string;
  platforms: string[];
  seen_at: string;
  jobs: number[];
}

export interface Job extends Heading {
  id: number;
  kind: "tune" | "cross_apply" | "profile";
  state: "queued" | "leased";
  platform: string;
  sweeps: number[];
  node: string | null;
  served: boolean;
}

export interface Revision {
  results: string;
  work: string;
  read_only: boolean;
}

/** What each route answers with. */
export interface Reports {
  advice: Advice;
  agents: { agents: Agent[] };
  efficiency: Efficiency;
  explain: Explanation;
  kernels: Kernels;
  matrix: Matrix;
  measurements: MeasurementPage;
  platforms: { platforms: Platform[] };
  portable: Portable;
  queue: { total: number; jobs: Job[] };
  rates: { rates: Rate[] };
  roofline: { devices: Record<string, Roofs> };
  summary: Summary;
  sweeps: { sweeps: Sweep[] };
}
