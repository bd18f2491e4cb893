import type { VNode } from "preact";
import { serverUrl, target } from "../api/client";
import type { PlatformSummary, Settings } from "../api/types";
import type { CsvRow } from "../download";
import * as format from "../format";
import { Card } from "../parts/card";
import { CopyLine } from "../parts/fields";
import { type Column, SettingsList, Table } from "../parts/table";
import { linkWith } from "../address";
import type { Selection } from "../selection";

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
  };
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
  const searched = ({ points, space }: PlatformSummary): string =>
    format.countText(points) + (space && space >= points ? ` of ${format.countText(space)}` : "");
  return (
    <Card title="Best by platform" csv={() => platforms.map(csvRow)}>
      <Table
        rows={platforms}
        isMarked={(row) => row === focus && platforms.length > 1}
        columns={[
          {
            heading: "Platform",
            cell: ({ platform }) => <a href={linkWith({ focus: platform })}>{platform}</a>,
          },
          { heading: "Best", kind: "number", cell: ({ best }) => format.timeText(best?.time_ns) },
          ...(platforms.some(({ best }) => best?.gain) ? overDefault : []),
          { heading: "Median", kind: "number", cell: (row) => format.timeText(row.median_time_ns) },
          { heading: "Points", kind: "number", cell: searched },
          {
            heading: only ? "Settings, where they differ" : "Settings",
            kind: "prose",
            cell: ({ best }) =>
              best ? <SettingsList settings={best.settings} only={only} /> : "No best yet",
          },
        ]}
      />
    </Card>
  );
}

export function Fetch({ selection, focus }: FocusProps & { selection: Selection }): VNode {
  const { kernel, problem } = selection;
  const words = ["crosstune", "best", kernel, "--platform", focus.platform];
  words.push(...(problem ? ["--problem", problem] : []), "--server", serverUrl, "--json");
  const url = serverUrl + target("best", { kernel, platform: focus.platform, problem });
  return (
    <Card title={`Best settings on ${focus.platform}`}>
      <SettingsList settings={focus.best?.settings ?? {}} />
      <CopyLine text={words.map(format.shellWord).join(" ")} />
      <CopyLine text={`curl ${format.shellWord(url)}`} />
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
