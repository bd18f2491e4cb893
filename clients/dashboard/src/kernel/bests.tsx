import type { VNode } from "preact";
import { readOnly } from "../api/events";
import type { PlatformSummary, Settings } from "../api/types";
import type { CsvRow } from "../download";
import * as format from "../format";
import { Card } from "../parts/card";
import { CopyLine } from "../parts/fields";
import { Badge, type Column, SettingsList, Table } from "../parts/table";
import { linkWith } from "../address";
import type { Selection } from "../selection";
import { useStore } from "../store";
import { useCommand } from "../welcome";

export interface FocusProps {
  focus: PlatformSummary;
}

export interface PlatformsProps extends FocusProps {
  platforms: PlatformSummary[];
}

/** The parameters in which some of the settings differ, or undefined if they are all alike. */
export function differing(all: Settings[]): string[] | undefined {
  const names = [...new Set(all.flatMap((settings) => Object.keys(settings)))].filter(
    (name) => new Set(all.map((settings) => format.own(settings, name))).size > 1,
  );
  return names.length > 0 ? names : undefined;
}

/** What a table leaves out when it shows only the settings that `differ`. */
export function SharedSettings(props: { settings?: Settings; differ?: string[] }): VNode | null {
  const { settings = {}, differ } = props;
  const shared = Object.keys(settings).filter((name) => differ && !differ.includes(name));
  return shared.length === 0 ? null : (
    <p>
      <span class="note">In all of them: </span>
      <SettingsList settings={settings} only={shared} />
    </p>
  );
}

/** What speeds are shares of. */
export function fastestText({ points, all_points: all }: PlatformSummary): string {
  return points < all ? "fastest within the limits" : "fastest";
}

function csvRow({ platform, best, points, space, median_time_ns }: PlatformSummary): CsvRow {
  return {
    platform,
    time_ns: best?.time_ns,
    default_time_ns: best?.default_time_ns,
    gain: best?.gain,
    gain_low: best?.gain_interval?.low,
    gain_high: best?.gain_interval?.high,
    median_time_ns,
    points,
    space,
    settings: best && format.settingsText(best.settings),
    doubtful: best?.doubtful,
    stale: best?.stale,
  };
}

const caveats = {
  doubtful: "Many of its samples were taken while the device was busy or throttled.",
  stale: "A compiler, driver or library has changed since it was measured.",
};

function caveatsOf({ best }: PlatformSummary): (keyof typeof caveats)[] {
  return (["doubtful", "stale"] as const).filter((name) => best?.[name]);
}

function bestTime(summary: PlatformSummary): VNode {
  return (
    <>
      {format.timeText(summary.best?.time_ns, 4)}
      {caveatsOf(summary).map((name) => (
        <span key={name} title={caveats[name]}>
          {" "}
          <Badge state={name} />
        </span>
      ))}
    </>
  );
}

const overDefault: Column<PlatformSummary>[] = [
  {
    heading: "Default",
    kind: "number",
    cell: ({ best }) => format.timeText(best?.default_time_ns),
  },
  {
    heading: "Gain (95% interval)",
    kind: "number",
    cell: ({ best }) => (
      <>
        <b>{format.gainText(best?.gain)}</b>{" "}
        <span class="note">
          {best?.gain_interval && `(${format.intervalText(best.gain_interval)})`}
        </span>
      </>
    ),
  },
];

export function Bests({ platforms, focus }: PlatformsProps): VNode {
  const only = differing(platforms.flatMap(({ best }) => (best ? [best.settings] : [])));
  const searched = ({ points, all_points: all, space }: PlatformSummary): string => {
    const whole = points < all ? all : space;
    return (
      format.countText(points) + (whole && whole >= points ? ` of ${format.countText(whole)}` : "")
    );
  };
  const none = ({ points, all_points: all }: PlatformSummary): string =>
    points < all ? "None within the limits" : "No best yet";
  return (
    <Card
      title="Best by platform"
      note={
        platforms.some(({ best }) => best?.limited) &&
        "Where a platform's best is outside the limits, this is the fastest point measured within them."
      }
      csv={() => platforms.map(csvRow)}
    >
      <Table
        rows={platforms}
        isMarked={(row) => row === focus && platforms.length > 1}
        columns={[
          {
            heading: "Platform",
            cell: ({ platform }) => (
              <a href={linkWith({ focus: platform, page: undefined })}>{platform}</a>
            ),
          },
          { heading: "Best", kind: "number", cell: bestTime },
          ...(platforms.some(({ best }) => best?.gain) ? overDefault : []),
          { heading: "Median", kind: "number", cell: (row) => format.timeText(row.median_time_ns) },
          { heading: "Points", kind: "number", cell: searched },
          {
            heading: only ? "Settings, where they differ" : "Settings",
            kind: "prose",
            cell: (row) =>
              row.best ? <SettingsList settings={row.best.settings} only={only} /> : none(row),
          },
        ]}
      />
    </Card>
  );
}

export function Fetch({ selection, focus }: FocusProps & { selection: Selection }): VNode {
  const { kernel, problem } = selection;
  const command = useCommand();
  const isLocal = useStore(readOnly);
  const words = ["best", kernel, "--platform", focus.platform];
  words.push(...(problem ? ["--problem", problem] : []), "--format", "env");
  return (
    <Card title={`Best settings on ${focus.platform}`}>
      <SettingsList settings={focus.best?.settings ?? {}} />
      {caveatsOf(focus).map((name) => (
        <p key={name}>
          <Badge state={name} /> {caveats[name]}
        </p>
      ))}
      {focus.best?.limited ? (
        <p class="note">These are the fastest within the limits. A look-up gives other settings.</p>
      ) : (
        <>
          <CopyLine
            text={`best=$(${command(words.map(format.shellWord).join(" "))}) || exit; eval "$best"`}
          />
          <p class="note">
            In a job script, this sets a variable for each setting, or ends the script.{" "}
            {isLocal
              ? "If you gave the dashboard a --db, give this the same."
              : "Set CROSSTUNE_TOKEN there to a token of any role."}
          </p>
        </>
      )}
    </Card>
  );
}

export function Counters({ focus }: FocusProps): VNode {
  const { metrics = {}, default_metrics: defaults = {} } = focus.best ?? {};
  const rows = Object.keys({ ...metrics, ...defaults })
    .sort()
    .map((name) => ({
      name,
      best: format.own(metrics, name),
      default: format.own(defaults, name),
    }));
  const text = (value?: number): string =>
    value === undefined ? format.absent : format.countText(value);
  if (rows.length === 0) {
    return <Card title="Counters" note={`None were recorded for the best on ${focus.platform}.`} />;
  }
  return (
    <Card title="Counters" note={`On ${focus.platform}.`} csv={() => rows}>
      <Table
        rows={rows}
        columns={[
          { heading: "Counter", cell: (row) => row.name },
          { heading: "Best", kind: "number", cell: (row) => text(row.best) },
          { heading: "Default", kind: "number", cell: (row) => text(row.default) },
        ]}
      />
    </Card>
  );
}
