import type { VNode } from "preact";
import type { Query } from "../api/client";
import type { PlatformSummary, SummaryReport } from "../api/types";
import { useReport } from "../api/use_report";
import { byName, countText, gainText, percentText, plural, sum, timeText } from "../format";
import { limitText, useLimits, whereOf } from "../limits";
import { Card, type Figure, Figures, Loaded, Subject } from "../parts/card";
import { loadPlot } from "../parts/plot";
import { Select } from "../parts/fields";
import { SelectionBar, type ViewProps } from "../parts/selection_bar";
import { change, linkTo, useAddress } from "../address";
import { type Selection, queryOf, subjectOf } from "../selection";
import { BestParts } from "./best_parts";
import { Bests, Counters, Fetch } from "./bests";
import { Failures, failedCount } from "./failures";
import { HeatMapCard } from "./heat_map";
import { History } from "./history";
import { Importances } from "./importance";
import { LimitBar } from "./limit_bar";
import { Measurements } from "./measurements";
import { ParallelCoordinates } from "./parallel";
import { BestSoFar, Distribution } from "./search";

function figuresOf({ platforms, version }: SummaryReport): Figure[] {
  const first = (key: (platform: PlatformSummary) => number): PlatformSummary | undefined =>
    platforms.filter(({ best }) => best).sort((a, b) => key(a) - key(b))[0];
  const fastest = first(({ best }) => best?.time_ns ?? Infinity);
  const improved = first(({ best }) => -(best?.gain ?? 0));
  const points = sum(platforms.map((platform) => platform.points));
  const failed = sum(platforms.map(failedCount));
  const noGain = version === "imported" ? "imported results have no default" : undefined;
  return [
    { label: "Fastest", value: timeText(fastest?.best?.time_ns, 4), detail: fastest?.platform },
    {
      label: "Largest gain over the default",
      value: gainText(improved?.best?.gain),
      detail: improved?.best?.gain ? improved.platform : noGain,
    },
    {
      label: "Points measured",
      value: countText(points),
      detail: `on ${plural(platforms.length, "platform")}`,
    },
    {
      label: "Failed",
      value: countText(failed),
      detail: `${percentText(failed / Math.max(points, 1))} of them`,
    },
  ];
}

interface BodyProps {
  selection: Selection;
  summary: SummaryReport;
  /** With the limits. */
  query: Query;
  isOld: boolean;
}

function Body({ selection, summary, query, isOld }: BodyProps): VNode {
  const { options } = useAddress();
  const platforms = [...summary.platforms].sort((a, b) => byName(a.platform, b.platform));
  const focus = platforms.find(({ platform }) => platform === options.get("focus")) ?? platforms[0];
  if (!focus) {
    return (
      <>
        <Card title="Nothing has been measured here" class="welcome">
          <p>
            Choose another problem or other platforms, or{" "}
            <a href={linkTo("fleet", {})}>see how the sweeps stand</a>.
          </p>
        </Card>
        <History selection={selection} marked={undefined} />
      </>
    );
  }
  return (
    <>
      <Figures figures={figuresOf(summary)} />
      <Bests platforms={platforms} focus={focus} />
      <div class="bar divider">
        <Select
          label="Platform in detail"
          value={focus.platform}
          choices={platforms.map(({ platform }) => platform)}
          onChange={(name) => change({ focus: name, page: undefined }, true)}
        />
        {summary.version !== "imported" && (
          <p class="note">
            The charts show the search's times. A final round picks the best, which may not be their
            fastest.
          </p>
        )}
      </div>
      {focus.best && <Fetch selection={selection} focus={focus} />}
      <BestParts selection={selection} focus={focus} />
      {focus.points === 0 ? (
        <Card title={`No point on ${focus.platform} is within the limits`} />
      ) : (
        <>
          <div class="columns">
            <Distribution focus={focus} />
            <BestSoFar platforms={platforms} focus={focus} />
          </div>
          <ParallelCoordinates summary={summary} focus={focus} />
          <HeatMapCard {...{ platforms, focus, query }} />
        </>
      )}
      <Importances query={query} focus={focus.platform} waits={isOld} />
      <History selection={selection} marked={focus.platform} />
      <div class="columns">
        <Failures focus={focus} />
        <Counters focus={focus} />
      </div>
      <Measurements query={query} focus={focus} />
    </>
  );
}

/** Of one kernel, problem and choice of platforms. */
function Limited({ selection }: { selection: Selection }): VNode {
  const limits = useLimits();
  const query = { ...queryOf(selection), where: whereOf(limits) };
  const report = useReport("summary", query, { keeps: true });
  const subject = [subjectOf(selection), ...[...limits].map((limit) => limitText(...limit))];
  return (
    <Subject.Provider value={subject.join(", ")}>
      <LimitBar summary={report.data} />
      <Loaded report={report}>
        {(summary) => <Body {...{ selection, summary, query }} isOld={report.isOld ?? false} />}
      </Loaded>
    </Subject.Provider>
  );
}

export function KernelView({ kernels, selection }: ViewProps): VNode {
  loadPlot();
  return (
    <>
      <SelectionBar {...{ kernels, selection }} />
      <Limited key={JSON.stringify(queryOf(selection))} selection={selection} />
    </>
  );
}
